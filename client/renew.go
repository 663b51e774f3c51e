package client

import (
	"cmp"
	"context"
	"errors"

	"github.com/faceveil/faceveil/core"
	"github.com/faceveil/faceveil/protocol"
)

// ErrNoRenewal says that a sign-in offered no renewal that this device may take with these embeddings.
var ErrNoRenewal = errors.New("no renewal is offered for this model")

// Renewal is what a device brings to replace a credential that has just signed in.
type Renewal struct {
	// Offer is the Renewal of the sign-in's reply, and may be nil.
	Offer *protocol.Renewal
	// Model made the embeddings. Empty means the old credential's.
	Model string
	// Embeddings are samples of the person who signed in.
	Embeddings [][]float32
	// Save, if set, stores the new credential before anything is sent. It must keep the old one too, and any
	// that an earlier try left unconfirmed.
	Save func(*Credential) error
}

// Renew draws a new key and enrols it in place of old, under the first offered profile that fits the embeddings
// and passes core.Profile.CheckRenewal. With ErrUnconfirmed, it returns the new credential too, and IsEnrolled tells
// which of the two works.
func (c *Client) Renew(ctx context.Context, old *Credential, renewal Renewal) (*Credential, error) {
	if renewal.Offer == nil {
		return nil, ErrNoRenewal
	}
	mean, err := core.Average(renewal.Embeddings)
	if err != nil {
		return nil, err
	}
	current := old.secrets().protector.Profile()
	for _, offer := range renewal.Offer.Profiles {
		next, err := core.ParseProfile(offer.Profile)
		if err != nil || next.Dim != len(mean) || current.CheckRenewal(next, cmp.Or(renewal.Model, current.Model)) != nil {
			continue
		}
		if err := core.CheckOnePerson(renewal.Embeddings, offer.LinkCosine); err != nil {
			return nil, err
		}
		account := old.Account
		account.Profile = offer.Profile
		credential, err := NewCredential(account)
		if err != nil {
			return nil, err
		}
		request, err := credential.RenewRequest(old, renewal.Offer.Grant, renewal.Embeddings)
		if err != nil {
			return nil, err
		}
		return c.saveAndSubmit(ctx, credential, renewal.Save, request)
	}
	return nil, ErrNoRenewal
}
