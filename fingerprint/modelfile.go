package fingerprint

import (
	"bytes"
	"crypto/sha256"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"slices"
)

// docs/spec.md gives the layout.
const (
	modelMagic   = "FVFINGER"
	modelVersion = 1
	headerSize   = len(modelMagic) + 1 + 2
	cylinderSize = 2 + 2 + 1 + 8 + 8*sections
	maxModelSize = headerSize + MaxTraining*(1+MaxMinutiae*cylinderSize+2*MaxTraining) + sha256.Size

	baseMask = 0x3c7effffffff7e3c // the baseCells
)

var errMalformedModel = errors.New("the fingerprint model is malformed")

// MarshalBinary returns the content of a model file.
func (m *Model) MarshalBinary() ([]byte, error) {
	data := append([]byte(modelMagic), modelVersion)
	data = binary.BigEndian.AppendUint16(data, uint16(len(m.prints())))
	for _, p := range m.prints() {
		data = appendCylinders(data, p.cylinders)
	}
	data, err := binary.Append(data, binary.BigEndian, m.axes())
	if err != nil {
		return nil, err
	}
	sum := sha256.Sum256(data)
	return append(data, sum[:]...), nil
}

func appendCylinders(data []byte, cylinders []cylinder) []byte {
	data = append(slices.Grow(data, 1+len(cylinders)*cylinderSize), uint8(len(cylinders)))
	for _, c := range cylinders {
		data = binary.BigEndian.AppendUint16(data, uint16(c.x))
		data = binary.BigEndian.AppendUint16(data, uint16(c.y))
		data = binary.BigEndian.AppendUint64(append(data, c.angle), c.valid)
		for _, word := range c.cells {
			data = binary.BigEndian.AppendUint64(data, word)
		}
	}
	return data
}

// ReadModel reads and checks a model file.
func ReadModel(r io.Reader) (*Model, error) {
	data, err := io.ReadAll(io.LimitReader(r, int64(maxModelSize)+1))
	if err != nil {
		return nil, err
	}
	if !bytes.HasPrefix(data, []byte(modelMagic)) {
		return nil, errors.New("not a fingerprint model: `faceveil fingerprint train` makes one")
	}
	if len(data) < headerSize+sha256.Size {
		return nil, errors.New("the fingerprint model is truncated")
	}
	if version := data[len(modelMagic)]; version != modelVersion {
		return nil, fmt.Errorf("the fingerprint model has version %d, and this release reads version %d", version, modelVersion)
	}
	body, sum := data[:len(data)-sha256.Size], data[len(data)-sha256.Size:]
	if sha256.Sum256(body) != [sha256.Size]byte(sum) {
		return nil, errors.New("the fingerprint model is truncated or damaged: its checksum does not match")
	}
	return parseModel(int(binary.BigEndian.Uint16(body[headerSize-2:])), body[headerSize:])
}

func parseModel(n int, data []byte) (*Model, error) {
	if err := checkTrainingSize(n); err != nil {
		return nil, fmt.Errorf("%w: %w", errMalformedModel, err)
	}
	prints := make([]*cylinderCode, n)
	for i := range prints {
		p, ok := parsePrint(data)
		if !ok {
			return nil, fmt.Errorf("%w at training print %d", errMalformedModel, i+1)
		}
		prints[i], data = p, data[1+len(p.cylinders)*cylinderSize:]
	}
	if len(data) != 2*n*(n-1) {
		return nil, fmt.Errorf("%w: its axes do not fit %d training prints", errMalformedModel, n)
	}
	axes := make([]int16, n*(n-1))
	if _, err := binary.Decode(data, binary.BigEndian, axes); err != nil {
		return nil, err
	}
	return newModel(prints, axes), nil
}

// parsePrint reads the print that data starts with, and checks what the matcher's arithmetic relies on.
func parsePrint(data []byte) (*cylinderCode, bool) {
	if len(data) == 0 || data[0] < minPairs || len(data) <= int(data[0])*cylinderSize {
		return nil, false
	}
	cylinders := make([]cylinder, data[0])
	for i := range cylinders {
		c, field := &cylinders[i], data[1+i*cylinderSize:]
		c.point = point{int32(binary.BigEndian.Uint16(field)), int32(binary.BigEndian.Uint16(field[2:])), field[4]}
		c.valid = binary.BigEndian.Uint64(field[5:])
		stray := c.valid &^ baseMask
		for section := range c.cells {
			c.cells[section] = binary.BigEndian.Uint64(field[13+8*section:])
			stray |= c.cells[section] &^ c.valid
		}
		if stray != 0 || max(c.x, c.y) > maxSpan {
			return nil, false
		}
	}
	return &cylinderCode{cylinders, sha256.Sum256(data[:1+len(cylinders)*cylinderSize])}, true
}
