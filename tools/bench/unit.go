package main

import (
	"math"
	"strconv"
	"strings"
)

// kind is what a unit measures. Its base is the second, the byte, one a second or one.
type kind int

const (
	count kind = iota
	duration
	size
	rate
)

const (
	microsecond, millisecond, second = 1e-6, 1e-3, 1.0
	kilobyte, megabyte               = 1e3, 1e6
)

// kindOf reads the unit of a benchmark's metric, and returns how many of the base one of it is.
func kindOf(unit string) (kind, float64) {
	switch {
	case strings.HasPrefix(unit, "ns/"):
		return duration, 1e-9
	case strings.HasSuffix(unit, "-ms"):
		return duration, millisecond
	case strings.HasSuffix(unit, "-MB"):
		return size, 1 << 20
	case strings.HasSuffix(unit, "-bytes"):
		return size, 1
	case strings.HasSuffix(unit, "/s"):
		return rate, 1
	}
	return count, 1
}

func (k kind) format(value float64) string {
	units := []string{""}
	switch k {
	case duration:
		value, units = value*1e9, []string{" ns", " µs", " ms", " s"}
	case size:
		units = []string{" B", " KB", " MB", " GB"}
	case rate:
		units = []string{"/s"}
	}
	for len(units) > 1 && value >= 999.5 {
		value, units = value/1000, units[1:]
	}
	return threeDigits(value) + units[0]
}

func threeDigits(value float64) string {
	scale := math.Pow10(max(0, 2-int(math.Floor(math.Log10(max(value, 1))))))
	return strconv.FormatFloat(math.Round(value*scale)/scale, 'f', -1, 64)
}
