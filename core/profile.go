package core

import (
	"errors"
	"strconv"
	"strings"

	"github.com/faceveil/faceveil/internal/pipeline"
)

// MaxDim is the largest number of values in an embedding. The smallest is 2.
const MaxDim = pipeline.MaxDim

const (
	maxModelLength   = 100
	maxProfileLength = 255
)

// Profile says what a template was made from, and how. Templates match only within one profile, and
// transforms for two profiles are unrelated even under one key. Resolved profiles can be compared with ==.
type Profile struct {
	// Model names the embedding model, in up to 100 letters, digits and characters of "._-+@/". It may be empty.
	Model  string
	Dim    int
	Scheme Scheme
}

// Resolve checks the profile, and returns it with every parameter of its scheme filled in.
func (p Profile) Resolve() (Profile, error) {
	if len(p.Model) > maxModelLength {
		return Profile{}, errors.New("the model name is longer than " + strconv.Itoa(maxModelLength) + " characters")
	}
	for _, c := range []byte(p.Model) {
		letter, digit := 'a' <= c|0x20 && c|0x20 <= 'z', '0' <= c && c <= '9'
		if !letter && !digit && strings.IndexByte("._-+@/", c) < 0 {
			return Profile{}, errors.New(`the model name may hold only ASCII letters, digits and "._-+@/"`)
		}
	}
	spec, err := p.Scheme.spec.Resolve(p.Dim)
	if err != nil {
		return Profile{}, err
	}
	return Profile{p.Model, p.Dim, Scheme{spec}}, nil
}

// String returns "model/dimension/scheme". For a resolved profile it is the spelling that templates carry.
func (p Profile) String() string {
	return p.Model + "/" + strconv.Itoa(p.Dim) + "/" + p.Scheme.String()
}

// ParseProfile reads what [Profile.String] wrote, and resolves it.
func ParseProfile(text string) (Profile, error) {
	rest, schemeText, _ := strings.CutLast(text, "/")
	model, dimText, _ := strings.CutLast(rest, "/")
	dim, ok := pipeline.ParseNumber(dimText, 0)
	if !ok {
		return Profile{}, errors.New(`a profile must have the form "model/dimension/scheme"`)
	}
	scheme, err := ParseScheme(schemeText)
	if err != nil {
		return Profile{}, err
	}
	return Profile{model, dim, scheme}.Resolve()
}

// CheckRenewal says why a device that holds a credential under p, and has samples from the model, must not renew
// it under next. Both must be resolved. A server proposes next, and could otherwise pick one whose templates leak more.
func (p Profile) CheckRenewal(next Profile, model string) error {
	if next.Model != model {
		return errors.New("the profile is not for the model of the samples")
	}
	if next.Scheme != p.Scheme && !next.HasDefaultScheme() {
		return errors.New("a renewal must keep the credential's scheme, or take the default one")
	}
	return nil
}

// HasDefaultScheme reports whether a resolved profile has the default scheme, with its presets.
func (p Profile) HasDefaultScheme() bool {
	preset, _ := Profile{Model: p.Model, Dim: p.Dim}.Resolve()
	return p == preset
}

// shape is a resolved profile with what follows from it, shared by all templates of one Protector.
type shape struct {
	profile Profile
	text    string
	layout  pipeline.Layout
}

func shapeOf(resolved Profile) *shape {
	return &shape{resolved, resolved.String(), resolved.Scheme.spec.Layout()}
}
