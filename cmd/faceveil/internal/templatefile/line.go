package templatefile

import (
	"bytes"
	"slices"

	"github.com/segmentio/asm/base64"

	"github.com/faceveil/faceveil/core"
)

// lineFormat writes what Template.AppendText does, for one profile, with a vectorised base64. Package core keeps
// to the standard library, whose encoder takes almost half as long as making the template.
type lineFormat struct {
	prefix               []byte
	payloadSize, encoded int
}

func lineFormatOf(example core.Template) (lineFormat, error) {
	text, err := example.MarshalText()
	prefix := text[:bytes.LastIndexByte(text, '/')+1]
	encoded := len(text) - len(prefix)
	return lineFormat{prefix, base64.RawURLEncoding.DecodedLen(encoded), encoded}, err
}

func (f lineFormat) size() int { return len(f.prefix) + f.encoded + 1 }

// appendLine takes a template's binary form, which ends in the payload.
func (f lineFormat) appendLine(text, binary []byte) []byte {
	text = append(slices.Grow(text, f.size()), f.prefix...)
	end := len(text) + f.encoded
	base64.RawURLEncoding.Encode(text[len(text):end], binary[len(binary)-f.payloadSize:])
	return append(text[:end], '\n')
}
