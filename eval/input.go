package eval

import (
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"math"

	"github.com/faceveil/faceveil/eval/report"
)

// Input names what a report was measured on. Reports get passed on, so give files' names without their folders.
type Input struct {
	Embeddings string `json:"embeddings,omitempty"`
	Labels     string `json:"labels,omitempty"`
	Groups     string `json:"groups,omitempty"`
	// Digest is that of [Dataset.Digest]. A measurement fills it in.
	Digest string `json:"digest"`
}

// String is a sentence for the top of a report.
func (in Input) String() string {
	text := "Input: "
	for _, file := range [][2]string{{"", in.Embeddings}, {"labels from ", in.Labels}, {"groups from ", in.Groups}} {
		if file[1] != "" {
			text += file[0] + report.Printable(file[1]) + ", "
		}
	}
	return text + "digest " + in.Digest + "."
}

// Digest tells apart datasets whose files have one name. It is 48 bits of a hash of the values, person by person, so
// it depends on neither the files' form nor the people's names.
func (d *Dataset) Digest() string {
	hash := sha256.New()
	var row []byte
	for person, samples := range d.people {
		for _, sample := range samples {
			row = binary.LittleEndian.AppendUint32(row[:0], uint32(person))
			for _, value := range sample {
				row = binary.LittleEndian.AppendUint32(row, math.Float32bits(value))
			}
			hash.Write(row)
		}
	}
	return hex.EncodeToString(hash.Sum(nil)[:6])
}
