// Package client talks to a faceveil server from Go.
//
// A Client is the device: it enrols and signs in, and sends nothing of an embedding but its protected template,
// encrypted to the server. An Admin is the application's backend, which hands out grants and manages credentials,
// and a Verifier checks the tokens. Refusals by the server are *protocol.Error values; CodeOf reads their code.
package client

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/faceveil/faceveil/core"
	"github.com/faceveil/faceveil/protocol"
)

// ErrUnconfirmed is wrapped by the error of an enrolment or a renewal that the server may have stored without its
// reply arriving. The new credential is returned with it, and may be the only one that still works.
// Keep it beside the old one: a sign-in, or Client.IsEnrolled, will tell.
var ErrUnconfirmed = errors.New("the enrolment is unconfirmed")

const (
	tries      = 3
	retryPause = 250 * time.Millisecond
)

// Client enrols and signs in. It is safe for concurrent use.
type Client struct{ Endpoint }

// New returns a client of the server at this base URL.
func New(url string) *Client { return &Client{Endpoint{URL: url}} }

// CodeOf returns the code of a server's refusal, and "" for any other error or none.
func CodeOf(err error) protocol.Code {
	if refusal, ok := errors.AsType[*protocol.Error](err); ok {
		return refusal.Code
	}
	return ""
}

// Models returns the models that the server enrols, the one that it prefers first.
func (c *Client) Models(ctx context.Context) (models []string, _ error) {
	list, err := call[protocol.ProfileList](ctx, c.Endpoint, "", protocol.PathProfiles, nil)
	for _, offer := range list.Profiles {
		if !slices.Contains(models, offer.Model) {
			models = append(models, offer.Model)
		}
	}
	return models, err
}

// Enrollment is what a device brings to enrol.
type Enrollment struct {
	Grant string
	// Label names the device in the user's list.
	Label string
	// Model may be left out if the server has only one model for embeddings of this length, counting those that it
	// keeps for sign-in only.
	Model string
	// Embeddings are samples of one person. Three do much better than one. A mix of people is refused.
	Embeddings [][]float32
	// Replaces is the id of the user's earlier credential on this device, which the server then revokes.
	Replaces string
	// Save, if set, stores the credential before anything is sent, so that a crash cannot lose an enrolled key.
	Save func(*Credential) error
}

// Enroll draws a new key and spends the grant on it. With ErrUnconfirmed, it returns the credential too.
func (c *Client) Enroll(ctx context.Context, enrollment Enrollment) (*Credential, error) {
	if _, err := core.Average(enrollment.Embeddings); err != nil {
		return nil, err
	}
	options, err := call[protocol.EnrollOptions](ctx, c.Endpoint, "", protocol.PathEnrollOptions, protocol.EnrollOptionsRequest{Grant: enrollment.Grant})
	if err != nil {
		return nil, err
	}
	offer, err := pickProfile(options.Profiles, enrollment.Model, len(enrollment.Embeddings[0]))
	if err != nil {
		return nil, err
	}
	if err := core.CheckOnePerson(enrollment.Embeddings, offer.LinkCosine); err != nil {
		return nil, err
	}
	credential, err := NewCredential(Account{Server: c.URL, User: options.User, Origin: options.Origin, Profile: offer.Profile})
	if err != nil {
		return nil, err
	}
	request, err := credential.EnrollRequest(enrollment)
	if err != nil {
		return nil, err
	}
	return c.saveAndSubmit(ctx, credential, enrollment.Save, request)
}

func (c *Client) saveAndSubmit(ctx context.Context, credential *Credential, save func(*Credential) error, request protocol.EnrollRequest) (*Credential, error) {
	if save != nil {
		if err := save(credential); err != nil {
			return nil, err
		}
	}
	err := c.submit(ctx, request)
	if err != nil && !errors.Is(err, ErrUnconfirmed) {
		return nil, err
	}
	return credential, err
}

// submit repeats the request until the server has either stored or refused it.
func (c *Client) submit(ctx context.Context, request protocol.EnrollRequest) error {
	for try := 1; ; try++ {
		_, err := call[protocol.EnrollResponse](ctx, c.Endpoint, "", protocol.PathEnroll, request)
		code := CodeOf(err)
		refused := code != "" && code != protocol.CodeUnavailable && code != protocol.CodeRateLimited
		// A later refusal, as by another node, does not show that the first try stored nothing.
		if err == nil || (refused && try == 1) {
			return err
		}
		if !refused && try < tries {
			select {
			case <-time.After(time.Duration(try) * retryPause):
				continue
			case <-ctx.Done():
			}
		}
		return fmt.Errorf("%w: %w", ErrUnconfirmed, err)
	}
}

// pickProfile takes the server's preferred profile for a model. It never guesses between two models.
func pickProfile(offered []protocol.OfferedProfile, model string, dim int) (*protocol.OfferedProfile, error) {
	var picked *protocol.OfferedProfile
	var choices []string
	for _, offer := range offered {
		if !offer.SignInOnly {
			choices = append(choices, fmt.Sprintf("%s (%d values)", offer.Model, offer.Dim))
		}
		switch {
		case offer.Dim != dim || (model != "" && offer.Model != model):
		case picked == nil:
			picked = &offer
		case picked.Model != offer.Model:
			return nil, fmt.Errorf("name the model: both %s and %s have %d values", picked.Model, offer.Model, dim)
		}
	}
	if picked == nil {
		return nil, fmt.Errorf("the server has no policy for %s of %d values; it accepts %s",
			strings.TrimSpace(model+" embeddings"), dim, strings.Join(choices, ", "))
	}
	if picked.SignInOnly {
		return nil, fmt.Errorf("the server keeps %s for sign-in only; it enrols %s", picked.Model, cmp.Or(strings.Join(choices, ", "), "nobody"))
	}
	return picked, nil
}

// SignIn makes one attempt. The nonce, which may be empty, is the application's and comes back in the token.
func (c *Client) SignIn(ctx context.Context, credential *Credential, embedding []float32, nonce string) (reply protocol.SignInResponse, err error) {
	template, err := credential.Protect(embedding)
	if err != nil {
		return reply, err
	}
	return c.attempt(ctx, credential, func(challenge string) (protocol.SignInRequest, error) {
		return credential.SignInRequest(challenge, nonce, template)
	})
}

// IsEnrolled asks whether the server holds the credential, as after ErrUnconfirmed. It counts as no attempt.
// A request that is still on its way can make the answer true until its grant expires.
func (c *Client) IsEnrolled(ctx context.Context, credential *Credential) (bool, error) {
	_, err := c.attempt(ctx, credential, func(challenge string) (protocol.SignInRequest, error) {
		return credential.standingRequest(challenge), nil
	})
	switch CodeOf(err) {
	case protocol.CodeBadTemplate, protocol.CodeWait, protocol.CodeDisabled, protocol.CodeProfileRetired:
		return true, nil
	case protocol.CodeUnknownCredential, protocol.CodeRevoked:
		return false, nil
	}
	return false, cmp.Or(err, errors.New("the server accepted a sign-in without a template"))
}

func (c *Client) attempt(ctx context.Context, credential *Credential, answer func(challenge string) (protocol.SignInRequest, error)) (reply protocol.SignInResponse, err error) {
	for try, challenge := 1, ""; ; try++ {
		if challenge == "" {
			if challenge, err = c.Challenge(ctx, credential.ID()); err != nil {
				return reply, err
			}
		}
		request, err := answer(challenge)
		if err != nil {
			return reply, err
		}
		reply, err = call[protocol.SignInResponse](ctx, c.Endpoint, "", protocol.PathSignIn, request)
		// A stale challenge is not counted as an attempt, so another try costs the user nothing.
		refusal, refused := errors.AsType[*protocol.Error](err)
		if try == tries || !refused || (refusal.Code != protocol.CodeChallengeUsed && refusal.Code != protocol.CodeChallengeExpired) {
			return reply, err
		}
		challenge = refusal.Challenge
	}
}

// Challenge fetches a challenge for Credential.SignInRequest. SignIn does this itself.
func (c *Client) Challenge(ctx context.Context, credentialID string) (string, error) {
	reply, err := call[protocol.ChallengeResponse](ctx, c.Endpoint, "", protocol.PathChallenge, protocol.ChallengeRequest{Credential: credentialID})
	return reply.Challenge, err
}
