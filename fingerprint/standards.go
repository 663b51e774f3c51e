package fingerprint

import "fmt"

// readHeader tells the standards apart. ISO and ANSI gave the same version numbers to different layouts.
func readHeader(c *cursor) (recordHeader, error) {
	c.take(int64(len(recordMagic)))
	switch version := string(c.take(4)); {
	case version == " 20\x00" && hasANSILength(*c):
		return readANSI2004(c), nil
	case version == " 20\x00":
		return readISO2005(c), nil
	case version == "030\x00" && hasISOViews(*c):
		return readISO2011(c), nil
	case version == "030\x00" || version == "035\x00":
		return readANSI2009(c), nil
	default:
		return recordHeader{}, fmt.Errorf("the minutiae record has the unknown version %.3q: "+
			"export it as ISO 19794-2 (2005 or 2011) or ANSI 378", version)
	}
}

// hasANSILength looks for two bytes of length, or two zeros and then four. Read as ISO's four bytes,
// the first would be beyond MaxFileSize, and the second less than a header.
func hasANSILength(c cursor) bool {
	short := c.number(2)
	return short >= ansi2004HeaderSize || short == 0 && c.number(2) <= MaxFileSize>>16
}

// hasISOViews reports whether the views' own lengths, which ANSI 378-2009 lacks, add up to the record's.
func hasISOViews(c cursor) bool {
	before := len(c.rest)
	header := readISO2011(&c)
	for range header.views {
		c.take(c.number(4) - 4)
	}
	return !c.overran && header.length == int64(recordStart+before-len(c.rest))
}

func readISO2005(c *cursor) recordHeader {
	length := c.number(4)
	c.take(2) // device
	return readSharedResolution(c, length, degreesPerStep)
}

func readANSI2004(c *cursor) recordHeader {
	length := c.number(2)
	if length == 0 {
		length = c.number(4)
	}
	c.take(4 + 2) // product, device
	return readSharedResolution(c, length, ansiDegreesPerStep)
}

// readSharedResolution finishes the headers of the first editions, whose views are all of one image size.
func readSharedResolution(c *cursor, length int64, degreesPerStep float64) recordHeader {
	c.take(2 + 2) // width, height
	v := view{fieldSize: minutiaSize, degreesPerStep: degreesPerStep, xResolution: c.number(2), yResolution: c.number(2)}
	views := c.number(1)
	c.take(1) // reserved
	return recordHeader{length, views, func(c *cursor) view {
		c.take(3) // finger, view and impression, quality
		return v.withMinutiae(c)
	}}
}

func readANSI2009(c *cursor) recordHeader {
	length := c.number(4)
	c.take(4 + 3) // product, device
	views := c.number(1)
	c.take(1) // reserved
	return recordHeader{length, views, func(c *cursor) view {
		c.take(3 + 5 + 4) // finger, view and impression; quality; width and height
		v := view{fieldSize: minutiaSize, degreesPerStep: ansiDegreesPerStep, xResolution: c.number(2), yResolution: c.number(2)}
		return v.withMinutiae(c)
	}}
}

func readISO2011(c *cursor) recordHeader {
	length, views, certified := c.number(4), c.number(2), c.number(1) != 0
	return recordHeader{length, views, func(record *cursor) view {
		c := &cursor{rest: record.take(record.number(4) - 4)}
		c.take(9 + 5)           // time of capture, device
		c.take(5 * c.number(1)) // qualities
		if certified {
			c.take(3 * c.number(1))
		}
		c.take(2) // finger, view
		v := view{degreesPerStep: degreesPerStep, xResolution: c.number(2), yResolution: c.number(2)}
		c.take(1 + 4) // impression, width and height
		v.fieldSize = c.number(1) >> 4
		v = v.withMinutiae(c)
		record.overran = record.overran || c.overran || len(c.rest) > 0
		return v
	}}
}
