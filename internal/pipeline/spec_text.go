package pipeline

import (
	"errors"
	"slices"
	"strconv"
	"strings"
)

const maxSpecLength = 256

// ParseSpec reads "name" or "name:parameter=value,...". Letter case and spaces do not matter.
func ParseSpec(text string) (Spec, error) {
	if len(text) > maxSpecLength {
		return Spec{}, errors.New("the scheme is longer than " + strconv.Itoa(maxSpecLength) + " characters")
	}
	folded, printable := fold(text)
	if !printable {
		return Spec{}, errors.New("the scheme has a character that is not printable ASCII")
	}
	name, settings, more := strings.Cut(folded, ":")
	index := slices.Index(Names(), name)
	if index < 0 {
		return Spec{}, errors.New(`unknown scheme "` + name + `"; the schemes are ` + strings.Join(Names(), ", "))
	}
	spec := Spec{index: uint8(index)}.withPresets()
	var seen []string
	for more {
		var setting string
		setting, settings, more = strings.Cut(settings, ",")
		key, value, _ := strings.Cut(setting, "=")
		if slices.Contains(seen, key) {
			return Spec{}, errors.New("scheme " + name + ": " + key + " is given twice")
		}
		seen = append(seen, key)
		var err error
		if spec, err = spec.With(key, value); err != nil {
			return Spec{}, err
		}
	}
	return spec, nil
}

// fold is by hand because package strings would bring Unicode's tables into the browser module.
func fold(text string) (folded string, printable bool) {
	out := make([]byte, 0, len(text))
	for _, c := range []byte(text) {
		switch {
		case c < ' ' || c > '~':
			return "", false
		case 'A' <= c && c <= 'Z':
			out = append(out, c-'A'+'a')
		case c != ' ':
			out = append(out, c)
		}
	}
	return string(out), true
}

// With returns the spec with one parameter set.
func (s Spec) With(name, text string) (Spec, error) {
	var known []string
	for i, p := range s.parameters() {
		if known = append(known, p.name); p.name != name {
			continue
		}
		var ok bool
		if s.values[i], ok = p.parse(text); !ok {
			return Spec{}, errors.New("scheme " + s.Name() + ": " + name + " must be " + p.allowed())
		}
		return s, nil
	}
	return Spec{}, errors.New("scheme " + s.Name() + `: unknown parameter "` + name + `"; it takes ` + strings.Join(known, ", "))
}

// String spells out every parameter that is known without the dimension, in a fixed order.
func (s Spec) String() string {
	s = s.withPresets()
	text, separator := append(make([]byte, 0, maxSpecLength), s.Name()...), byte(':')
	for i, p := range s.parameters() {
		if s.values[i] != 0 || p.words != nil {
			text, separator = append(append(text, separator), p.name+"="+p.format(s.values[i])...), ','
		}
	}
	return string(text)
}

func (p parameter) parse(text string) (value int, ok bool) {
	switch {
	case p.words != nil:
		value = slices.Index(p.words, text)
		return value, value >= 0
	case p.thousandths:
		value, ok = ParseNumber(text, 3)
	default:
		value, ok = ParseNumber(text, 0)
	}
	return value, ok && p.least <= value && value <= p.most
}

func (p parameter) allowed() string {
	switch {
	case p.words != nil:
		return strings.Join(p.words, " or ")
	case p.thousandths:
		return "from " + p.format(p.least) + " to " + p.format(p.most) + ", with three decimals at most"
	}
	return "a whole number from " + p.format(p.least) + " to " + p.format(p.most)
}

func (p parameter) format(value int) string {
	switch {
	case p.words != nil:
		return p.words[value]
	case !p.thousandths:
		return strconv.Itoa(value)
	}
	text := strconv.Itoa(value/1000) + "." + strconv.Itoa(1000 + value%1000)[1:]
	for text[len(text)-1] == '0' {
		text = text[:len(text)-1]
	}
	return strings.TrimSuffix(text, ".")
}

// ParseNumber reads a decimal number exactly, as a count of its last allowed place.
// The parsers of package strconv would add 10 KB to the browser module.
func ParseNumber(text string, decimals int) (number int, ok bool) {
	whole, fraction, _ := strings.Cut(text, ".")
	digits := whole + fraction
	if digits == "" || len(fraction) > decimals || len(whole)+decimals > 9 {
		return 0, false
	}
	for _, digit := range []byte(digits + "000"[:decimals-len(fraction)]) {
		if digit < '0' || digit > '9' {
			return 0, false
		}
		number = 10*number + int(digit-'0')
	}
	return number, true
}
