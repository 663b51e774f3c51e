package fingerprint

import (
	"bytes"
	"encoding/base64"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/faceveil/faceveil/internal/textfile"
)

// MaxFileSize is the most that Read takes, in bytes. A print needs about a thousand.
const MaxFileSize = 1 << 20

// base64Magic is how recordMagic starts in base64.
const base64Magic = "Rk1SA"

// Read returns the prints in a file of minutiae: one for each finger view of an ISO 19794-2 or ANSI 378 record,
// binary or in base64, or the one in an NBIS .xyt or a text of `x y degrees [type]` lines.
func Read(r io.Reader) ([]*Print, error) {
	data, err := io.ReadAll(io.LimitReader(r, MaxFileSize+1))
	if err != nil {
		return nil, err
	}
	if len(data) > MaxFileSize {
		return nil, fmt.Errorf("the file is larger than %d bytes, too large for minutiae", MaxFileSize)
	}
	views, err := parse(data)
	if err != nil {
		return nil, err
	}
	prints := make([]*Print, len(views))
	for i, minutiae := range views {
		if prints[i], err = NewPrint(minutiae); err != nil {
			if len(views) > 1 {
				err = fmt.Errorf("finger view %d: %w", i+1, err)
			}
			return nil, err
		}
	}
	return prints, nil
}

func parse(data []byte) ([][]Minutia, error) {
	if bytes.HasPrefix(data, []byte(recordMagic)) {
		return parseRecord(data)
	}
	text, err := io.ReadAll(textfile.Decode(bytes.NewReader(data)))
	if err != nil {
		return nil, err
	}
	if bytes.IndexByte(text, 0) >= 0 {
		return nil, errors.New("neither an ISO or ANSI minutiae record nor text; an image needs a minutiae extractor first")
	}
	if encoded := strings.Trim(strings.TrimSpace(string(text)), `"'`); strings.HasPrefix(encoded, base64Magic) {
		return parseBase64(encoded)
	}
	return parseText(string(text))
}

// parseBase64 takes either alphabet, with or without padding and line breaks.
func parseBase64(text string) ([][]Minutia, error) {
	text = strings.NewReplacer("-", "+", "_", "/").Replace(strings.Join(strings.Fields(text), ""))
	record, err := base64.RawStdEncoding.DecodeString(strings.TrimRight(text, "="))
	if err != nil {
		return nil, fmt.Errorf("the text starts as a record in base64, and holds something else or a second record: %w", err)
	}
	if !bytes.HasPrefix(record, []byte(recordMagic)) {
		return nil, errors.New("the text is base64, but not of a minutiae record")
	}
	return parseRecord(record)
}
