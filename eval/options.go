package eval

import (
	"cmp"
	"crypto/sha3"
	"fmt"

	"github.com/faceveil/faceveil/core"
)

// Protocol says which pairs are compared.
type Protocol string

// The protocols. Both compare all of a person's samples with each other.
const (
	// AllPairs also compares every sample with every sample of everyone else.
	AllPairs Protocol = "all-pairs"
	// FVC, of the Fingerprint Verification Competition, compares only the first samples of different people.
	FVC Protocol = "fvc"
)

// Token says whose key an impostor has. The papers call a key a token.
type Token string

// The settings.
const (
	// StolenToken gives everyone one key, so that only the embedding tells people apart.
	StolenToken Token = "stolen"
	// PerUserToken gives each person a key. It measures the keys more than the embeddings.
	PerUserToken Token = "per-user"
)

// MaxKeys bounds Options.Keys.
const MaxKeys = 1000

// Options shape a measurement. The zero value compares all pairs of single samples under one stolen key.
type Options struct {
	Protocol Protocol `json:"protocol"`
	Token    Token    `json:"token"`
	// Enroll is the number of a person's first samples that are averaged into the reference, which the other
	// samples are then compared with. With 1, every sample serves as a reference.
	Enroll int `json:"enroll"`
	// Keys is how often the measurement is repeated with other keys.
	Keys int `json:"keys"`
	// Seed decides the keys, whom a guesser knows, and which samples the study of unlinkability draws.
	Seed uint64 `json:"seed"`
	// MaxCrafted is the share of accounts that [Calibrate] lets ten crafted tries pass, and 1 lifts the limit.
	// Zero means [DefaultMaxCrafted] if there are enough people; for any other limit too few are an error.
	MaxCrafted float64 `json:"-"`
	// Policy, if set, is measured by [Run] at its own threshold. Its scheme comes first among the schemes.
	Policy *Policy `json:"-"`
	// Input names the data in the reports.
	Input Input `json:"input"`
	// Progress, if set, is told the share of the work that is done. It is called from several goroutines.
	Progress func(done float64) `json:"-"`
}

func (o Options) resolve() (Options, error) {
	o.Protocol, o.Token = cmp.Or(o.Protocol, AllPairs), cmp.Or(o.Token, StolenToken)
	o.Enroll, o.Keys = cmp.Or(o.Enroll, 1), cmp.Or(o.Keys, 1)
	if o.Progress == nil {
		o.Progress = func(float64) {}
	}
	switch {
	case o.Protocol != AllPairs && o.Protocol != FVC:
		return o, fmt.Errorf("unknown protocol %q; use %s or %s", o.Protocol, AllPairs, FVC)
	case o.Token != StolenToken && o.Token != PerUserToken:
		return o, fmt.Errorf("unknown token setting %q; use %s or %s", o.Token, StolenToken, PerUserToken)
	case o.Enroll < 1 || o.Enroll > core.MaxEnrollment:
		return o, fmt.Errorf("the number of enrolment samples must be from 1 to %d", core.MaxEnrollment)
	case o.Keys < 1 || o.Keys > MaxKeys:
		return o, fmt.Errorf("the number of keys must be from 1 to %d", MaxKeys)
	}
	return o, nil
}

// step returns the options for one of so many equal steps of the work.
func (o Options) step(index, steps int) Options {
	whole := o.Progress
	o.Progress = func(done float64) { whole((float64(index) + done) / float64(steps)) }
	return o
}

// Key returns a key that depends only on its arguments. Anyone can compute it, so it is for measurements alone.
func Key(seed uint64, index int) core.Key {
	raw := sha3.Sum256(fmt.Appendf(nil, "faceveil eval key %d %d", seed, index))
	key, _ := core.NewKey(raw[:]) // the length is right
	return key
}
