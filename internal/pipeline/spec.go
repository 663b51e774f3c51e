package pipeline

import (
	"cmp"
	"errors"
	"slices"
	"strconv"
)

// Limits on a scheme, far above the papers' settings. They bound the time and memory that a profile can ask for.
const (
	MinDim          = 2
	MaxDim          = 4096
	MaxPayload      = 1 << 16 // bytes of packed symbols
	maxSymbols      = 8 * MaxPayload
	maxModulus      = 4096
	maxSymbolBits   = 12
	maxProjections  = 1 << 20
	maxDenseWeights = 1 << 27
	maxParameters   = 5
)

// The choices that reach beyond a scheme's own stages.
var (
	projChoice = parameter{name: "proj", words: []string{"hadamard", "gaussian"}}
	normChoice = parameter{name: "norm", words: []string{"true", "false"}}
)

// Spec is a scheme with its parameters. The zero Spec is the default scheme at its presets.
type Spec struct {
	index  uint8              // in schemes
	values [maxParameters]int // zero stands for the preset
}

func (s Spec) scheme() scheme { return schemes[s.index] }

func (s Spec) parameters() []parameter { return s.scheme().describe().parameters }

// Name returns the scheme's name.
func (s Spec) Name() string { return s.scheme().describe().name }

// Servable reports whether a server may accept the scheme.
func (s Spec) Servable() bool { return s.scheme().describe().servable }

// Layout returns the layout of a resolved spec.
func (s Spec) Layout() Layout { return s.scheme().layout(s) }

// MeanScore returns the score to expect from two embeddings at a cosine, under a resolved spec, where it is known.
func (s Spec) MeanScore(cosine float64) (score float64, known bool) {
	return s.scheme().meanScore(s, cosine)
}

// Gaussian reports whether the spec says proj=gaussian.
func (s Spec) Gaussian() bool { return s.Get(projChoice.name) == 1 }

// KeepLength reports whether the spec says norm=false.
func (s Spec) KeepLength() bool { return s.Get(normChoice.name) == 1 }

// Get returns a parameter of a resolved spec, or zero if the scheme has none of that name.
// Inlined at each use, it would add kilobytes to the browser module.
//
//go:noinline
func (s Spec) Get(name string) int {
	if i := s.find(name); i >= 0 {
		return s.values[i]
	}
	return 0
}

func (s Spec) find(name string) int {
	return slices.IndexFunc(s.parameters(), func(p parameter) bool { return p.name == name })
}

// preset sets a parameter that was not given.
func (s *Spec) preset(name string, preset int) { s.values[s.find(name)] = cmp.Or(s.Get(name), preset) }

func (s Spec) withPresets() Spec {
	for i, p := range s.parameters() {
		s.values[i] = cmp.Or(s.values[i], p.preset)
	}
	return s
}

// Resolve fills in every parameter for embeddings of dim values, and checks them against each other.
func (s Spec) Resolve(dim int) (Spec, error) {
	if dim < MinDim || dim > MaxDim {
		return Spec{}, errors.New("the dimension is " + strconv.Itoa(dim) + "; it must be from 2 to " + strconv.Itoa(MaxDim))
	}
	s = s.withPresets()
	fault := s.scheme().resolve(&s, dim)
	if fault == "" {
		fault = s.tooLarge(dim)
	}
	if fault != "" {
		return Spec{}, errors.New("scheme " + s.String() + " at dimension " + strconv.Itoa(dim) + ": " + fault)
	}
	return s, nil
}

func (s Spec) tooLarge(dim int) string {
	layout := s.Layout()
	projections := int64(layout.Symbols) * int64(layout.Depth)
	switch {
	case layout.PayloadSize() > MaxPayload:
		return "the template would exceed " + strconv.Itoa(MaxPayload) + " bytes"
	case projections > maxProjections:
		return "it would need more than " + strconv.Itoa(maxProjections) + " projections"
	case s.Gaussian() && projections*int64(dim) > maxDenseWeights:
		return "the matrix would exceed " + strconv.Itoa(maxDenseWeights) + " weights; use proj=hadamard"
	}
	return ""
}
