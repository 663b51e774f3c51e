package core

import (
	"errors"
	"strings"
	"sync/atomic"
	"unsafe"

	"github.com/faceveil/faceveil/internal/pipeline"
)

const (
	binaryMagic   = "FVT"
	formatVersion = 1
	headerSize    = len(binaryMagic) + 2
	textPrefix    = "fvt1/"
	maxTextSize   = 2 * MaxTemplateSize
)

// MaxTemplateSize bounds the binary form of a template, in bytes.
const MaxTemplateSize = headerSize + maxProfileLength + pipeline.MaxPayload

var errEmptyTemplate = errors.New("the template is empty")

// Template is a protected embedding with its profile. It is immutable, and prints as redacted;
// MarshalText, MarshalBinary and the Append methods give its content.
type Template struct {
	shape *shape
	// The first of the packed words. Unlike a slice, it shows only an address when printed by reflection.
	// Unlike a function, it costs no second allocation, and leaves templates to reflect.DeepEqual.
	first *uint64
	count int
}

func newTemplate(shape *shape, words []uint64) Template {
	return Template{shape, &words[0], len(words)}
}

func (t Template) words() []uint64 { return unsafe.Slice(t.first, t.count) }

// Profile returns the resolved profile, or the zero Profile for the zero Template.
func (t Template) Profile() Profile {
	if t.shape == nil {
		return Profile{}
	}
	return t.shape.profile
}

// String does not show the symbols.
func (Template) String() string { return "core.Template(redacted)" }

// GoString does not show the symbols.
func (t Template) GoString() string { return t.String() }

// AppendBinary appends the binary form.
func (t Template) AppendBinary(dst []byte) ([]byte, error) {
	if t.shape == nil {
		return nil, errEmptyTemplate
	}
	dst = append(append(dst, binaryMagic...), formatVersion, byte(len(t.shape.text)))
	return t.shape.layout.AppendPayload(append(dst, t.shape.text...), t.words()), nil
}

// MarshalBinary returns the binary form.
func (t Template) MarshalBinary() ([]byte, error) { return t.AppendBinary(nil) }

// UnmarshalBinary reads the binary form.
func (t *Template) UnmarshalBinary(data []byte) error {
	switch {
	case len(data) < headerSize || string(data[:len(binaryMagic)]) != binaryMagic:
		return errors.New("not a faceveil template")
	case data[len(binaryMagic)] != formatVersion:
		return errors.New("the template has a format version that this release does not know")
	}
	end := headerSize + int(data[headerSize-1])
	if len(data) < end {
		return damaged("it is cut short")
	}
	return t.decode(string(data[headerSize:end]), data[end:])
}

// AppendText appends the text form, which is one line.
func (t Template) AppendText(dst []byte) ([]byte, error) {
	if t.shape == nil {
		return nil, errEmptyTemplate
	}
	dst = append(append(append(dst, textPrefix...), t.shape.text...), '/')
	var usual [2048]byte
	return textEncoding.AppendEncode(dst, t.shape.layout.AppendPayload(usual[:0], t.words())), nil
}

// MarshalText returns the text form.
func (t Template) MarshalText() ([]byte, error) { return t.AppendText(nil) }

// MarshalJSON fails, so that a JSON log does not show a template that lies inside another value.
// To store one as JSON, put the string from [Template.MarshalText] in its place.
func (Template) MarshalJSON() ([]byte, error) {
	return nil, errors.New("a template is redacted; call MarshalText to store it")
}

// UnmarshalText reads the text form.
func (t *Template) UnmarshalText(text []byte) error {
	// One byte past the limit is enough to be refused.
	return t.parse(string(text[:min(len(text), maxTextSize+1)]))
}

// ParseTemplate reads the text form. White space around it is ignored.
func ParseTemplate(text string) (t Template, err error) {
	err = t.parse(strings.TrimSpace(text))
	return t, err
}

func (t *Template) parse(text string) error {
	if len(text) > maxTextSize {
		return errors.New("the template is too long")
	}
	rest, ok := strings.CutPrefix(text, textPrefix)
	if !ok {
		return errors.New("not a faceveil template of this version: it must start with " + textPrefix)
	}
	// The symbols hold no slash, so there is no need to search them all for the one that ends the profile.
	head := rest[:min(len(rest), maxProfileLength+1)]
	profile, _, _ := strings.CutLast(head, "/")
	encoded := strings.TrimPrefix(rest[len(profile):], "/")
	payload, err := textEncoding.DecodeString(encoded)
	if err != nil || textEncoding.EncodedLen(len(payload)) != len(encoded) {
		return damaged("it is cut short or its symbols are not base64url")
	}
	return t.decode(profile, payload)
}

func (t *Template) decode(profileText string, payload []byte) error {
	shape, err := parseShape(profileText)
	if err != nil {
		return err
	}
	words, err := shape.layout.ParsePayload(payload)
	if err != nil {
		return damaged(err.Error())
	}
	*t = newTemplate(shape, words)
	return nil
}

// lastShape spares most templates the parsing of their profile, since they come in runs of one.
var lastShape atomic.Pointer[shape]

func parseShape(profileText string) (*shape, error) {
	if last := lastShape.Load(); last != nil && last.text == profileText {
		return last, nil
	}
	// A copy, since the shape keeps the model's name, which would otherwise keep the whole template alive.
	profile, err := ParseProfile(strings.Clone(profileText))
	if err != nil {
		// The cause is left out, since it could quote symbols that damage has moved into the profile.
		return nil, damaged("its profile is not one that this release knows")
	}
	shape := shapeOf(profile)
	if shape.text != profileText {
		return nil, damaged("its profile is not spelled out in full")
	}
	lastShape.Store(shape)
	return shape, nil
}

func damaged(cause string) error { return errors.New("the template is damaged: " + cause) }
