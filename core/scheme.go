package core

import "github.com/faceveil/faceveil/internal/pipeline"

// Scheme is a transform with its parameters; docs/schemes.md describes them. The zero Scheme is the default, "sign".
type Scheme struct{ spec pipeline.Spec }

// SchemeNames lists the schemes, the default first.
func SchemeNames() []string { return pipeline.Names() }

// ParseScheme reads a name such as "sign", or one with parameters such as "cosine:k=10000,d=2,m=3,proj=gaussian".
// Parameters that are left out take their presets.
func ParseScheme(text string) (Scheme, error) {
	spec, err := pipeline.ParseSpec(text)
	return Scheme{spec}, err
}

// With returns the scheme with one parameter changed.
func (s Scheme) With(name, value string) (Scheme, error) {
	spec, err := s.spec.With(name, value)
	return Scheme{spec}, err
}

// Name returns the scheme's name without its parameters.
func (s Scheme) Name() string { return s.spec.Name() }

// String spells out the parameters. Those whose preset depends on the dimension appear once a profile is resolved.
func (s Scheme) String() string { return s.spec.String() }

// Baseline reports whether the scheme exists only for comparison with the papers. Servers refuse those.
func (s Scheme) Baseline() bool { return !s.spec.Servable() }

// MarshalText returns [Scheme.String].
func (s Scheme) MarshalText() ([]byte, error) { return []byte(s.String()), nil }

// UnmarshalText is [ParseScheme].
func (s *Scheme) UnmarshalText(text []byte) (err error) {
	*s, err = ParseScheme(string(text))
	return err
}
