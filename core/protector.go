package core

import (
	"errors"

	"github.com/faceveil/faceveil/internal/pipeline"
)

// Protector turns embeddings into templates under one key. It is as secret as the key, and safe for concurrent use.
type Protector struct {
	shape *shape
	// A function, so that printing by reflection cannot reach what was derived from the key.
	apply func([]float32) ([]uint64, error)
}

// NewProtector derives the transform for a key and a profile.
func NewProtector(key Key, profile Profile) (*Protector, error) {
	secret := key.Bytes()
	if secret == nil {
		return nil, errors.New("the key is empty; make one with GenerateKey")
	}
	profile, err := profile.Resolve()
	if err != nil {
		return nil, err
	}
	shape := shapeOf(profile)
	return &Protector{shape, pipeline.New(profile.Scheme.spec, profile.Dim, shape.text, secret, secret).Apply}, nil
}

// Profile returns the resolved profile.
func (p *Protector) Profile() Profile { return p.shape.profile }

// Protect returns the template of one embedding, which need not have unit length.
// It refuses an embedding of the wrong length, with a NaN or an infinity, of all zeros, or of floats' raw bytes.
func (p *Protector) Protect(embedding []float32) (Template, error) {
	if err := checkNotBytes(embedding); err != nil {
		return Template{}, err
	}
	words, err := p.apply(embedding)
	if err != nil {
		return Template{}, err
	}
	return newTemplate(p.shape, words), nil
}

// Enroll returns the template of the [Average] of one person's embeddings. A few embeddings from different
// moments give far fewer false rejections than one. With norm=false they keep their lengths.
// It knows no threshold, so [CheckOnePerson] is left to the caller.
func (p *Protector) Enroll(embeddings [][]float32) (Template, error) {
	if len(embeddings) == 1 {
		return p.Protect(embeddings[0])
	}
	mean, err := average(embeddings, !p.shape.profile.Scheme.spec.KeepLength())
	if err != nil {
		return Template{}, err
	}
	return p.Protect(mean)
}
