package fingerprint

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
)

// The finger minutiae records of ISO 19794-2 and ANSI INCITS 378 share their magic and the layout of a minutia.
const (
	recordMagic  = "FMR\x00"
	recordStart  = 8         // the magic and the version
	positionMask = 1<<14 - 1 // above it are the type, or reserved bits
	minutiaSize  = 6         // ISO 19794-2:2011 may leave out the last byte, the quality

	ansiDegreesPerStep = 2
	ansi2004HeaderSize = 26

	pixelsPerCM    = 197 // 500 dpi
	minPixelsPerCM = 98  // 250 dpi
	maxPixelsPerCM = 492 // 1,250 dpi, so that a record which wrongly says 500 is refused
)

// cursor reads big-endian fields. Past the end it gives zeros, and remembers that.
type cursor struct {
	rest    []byte
	overran bool
}

func (c *cursor) take(size int64) []byte {
	if size < 0 || size > int64(len(c.rest)) {
		c.rest, c.overran = nil, true
		return nil
	}
	field := c.rest[:size]
	c.rest = c.rest[size:]
	return field
}

func (c *cursor) number(size int64) (value int64) {
	for _, b := range c.take(size) {
		value = value<<8 | int64(b)
	}
	return value
}

// recordHeader is what the standards' headers have in common.
type recordHeader struct {
	length, views int64
	readView      func(*cursor) view
}

// view is the minutiae of one finger view, as stored.
type view struct {
	fields                   []byte
	fieldSize                int64
	degreesPerStep           float64
	xResolution, yResolution int64 // pixels a centimetre
}

// parseRecord returns the minutiae of each finger view. It skips extended data, and zeros that pad the record.
func parseRecord(data []byte) ([][]Minutia, error) {
	c := &cursor{rest: data}
	header, err := readHeader(c)
	headerSize := int64(len(data) - len(c.rest))
	switch {
	case c.overran:
		return nil, fmt.Errorf("the record is truncated: its %d bytes end within the header", len(data))
	case err != nil:
		return nil, err
	case header.length > int64(len(data)):
		return nil, fmt.Errorf("the record is truncated: it declares %d bytes, and the file has %d", header.length, len(data))
	case header.length < headerSize:
		return nil, fmt.Errorf("the record is malformed: it declares %d bytes, less than its header", header.length)
	case len(bytes.TrimLeft(data[header.length:], "\x00")) > 0:
		return nil, fmt.Errorf("the record declares %d bytes, and the file has %d: keep one record in a file", header.length, len(data))
	case header.views == 0:
		return nil, errors.New("the record holds no finger view")
	}
	c.rest = data[headerSize:header.length]
	var views [][]Minutia
	for number := range header.views {
		stored := header.readView(c)
		if c.overran {
			return nil, fmt.Errorf("the record is malformed: finger view %d does not fit its length", number+1)
		}
		minutiae, err := stored.minutiae()
		if err != nil {
			return nil, err
		}
		views = append(views, minutiae)
	}
	if len(c.rest) > 0 {
		return nil, fmt.Errorf("the record is malformed: %d bytes belong to no finger view", len(c.rest))
	}
	return views, nil
}

// withMinutiae reads what every finger view ends in: a count, the minutiae, and extended data.
func (v view) withMinutiae(c *cursor) view {
	v.fields = c.take(c.number(1) * v.fieldSize)
	c.take(c.number(2))
	return v
}

func (v view) minutiae() (minutiae []Minutia, _ error) {
	switch {
	case v.fieldSize != minutiaSize && v.fieldSize != minutiaSize-1:
		return nil, fmt.Errorf("the record is malformed: its minutiae take %d bytes each, not 5 or 6", v.fieldSize)
	case min(v.xResolution, v.yResolution) < minPixelsPerCM:
		return nil, fmt.Errorf("the record's resolution is %d × %d pixels a centimetre, and the least is %d",
			v.xResolution, v.yResolution, minPixelsPerCM)
	case max(v.xResolution, v.yResolution) > maxPixelsPerCM:
		return nil, fmt.Errorf("the record's resolution is %d × %d pixels a centimetre, which looks like dots an inch: "+
			"500 dpi is written as %d", v.xResolution, v.yResolution, pixelsPerCM)
	}
	for field := range slices.Chunk(v.fields, int(v.fieldSize)) {
		c := cursor{rest: field}
		m := Minutia{
			X:       float64(c.number(2)&positionMask) * pixelsPerCM / float64(v.xResolution),
			Y:       float64(c.number(2)&positionMask) * pixelsPerCM / float64(v.yResolution),
			Degrees: float64(c.number(1)) * v.degreesPerStep,
		}
		if m.Degrees > maxDegrees {
			return nil, errors.New("the record has an ANSI header, and angles above 180 steps, as only an ISO record has")
		}
		minutiae = append(minutiae, m)
	}
	return minutiae, nil
}
