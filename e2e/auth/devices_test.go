package auth_test

import (
	"encoding/json"
	"net/http"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/faceveil/faceveil/client"
	"github.com/faceveil/faceveil/protocol"
)

func (a *app) renew(t *testing.T, f face) face {
	a.api.WearOut(t, f.ID())
	signedIn, err := a.api.Client.SignIn(t.Context(), f.Credential, f.sample, "")
	require.NoError(t, err)
	renewed, err := a.api.Client.Renew(t.Context(), f.Credential, client.Renewal{Offer: signedIn.Renewal, Embeddings: [][]float32{f.sample}})
	require.NoError(t, err)
	return face{renewed, f.sample}
}

func TestRemovingADeviceEndsItsSessions(t *testing.T) {
	cached := object{"enabled": true, "version": "7"}
	for name, config := range map[string]object{
		"database and cookie cache": {"options": object{"session": object{"cookieCache": cached}}},
		"secondary storage":         {"secondaryStorage": true},
		"all three, and an early hook": {"secondaryStorage": true, "earlyHook": true, "options": object{
			"baseURL": object{"allowedHosts": []string{"127.0.0.1:*"}, "protocol": "http"},
			"session": object{"cookieCache": cached, "storeSessionInDatabase": true},
		}},
	} {
		t.Run(name, func(t *testing.T) {
			a := startApp(t, config)
			u := a.newUser(t)
			lost, kept := u.enroll(0), u.enroll(0)
			before, other := a.signInByFace(t, lost), a.signInByFace(t, kept)
			renewed := a.renew(t, lost)
			after := a.signInByFace(t, renewed)
			u.must("/face/list-devices", nil)
			require.Equal(t, []string{u.id, u.id}, []string{before.who(), after.who()}, "a renewal ends nothing")
			after.refused("FACE_SESSION_NOT_FRESH", "/face/grant", object{})

			u.must("/face/remove-device", object{"id": renewed.ID()})
			if name == "database and cookie cache" {
				inCookie := func() string { return after.must("/test/cookie-cache", object{"version": "7"}).User.ID }
				assert.Equal(t, u.id, inCookie(), "getCookieCache reads nothing but the cookie")
				after.who()
				assert.Empty(t, inCookie())
			}
			assert.Equal(t, http.StatusUnauthorized, before.send("/list-accounts", nil).status)
			assert.Empty(t, before.who())
			assert.Empty(t, after.who())
			assert.Equal(t, []string{u.id, u.id}, []string{u.who(), other.who()})

			// With an id from a list that was read before a renewal.
			a.renew(t, kept)
			other.must("/face/remove-device", object{"id": kept.ID()})
			assert.Empty(t, other.who())

			if name == "database and cookie cache" {
				u.must("/test/delete-rows", object{"model": "session", "where": where("userId", u.id)})
				assert.Equal(t, u.id, u.who(), "a password's session is still cached")
				u.refused("FACE_SIGNED_OUT", "/face/grant", object{})
			}
		})
	}
}

func testDevicesAreOwn(t *testing.T, a *app) {
	u, other := a.newUser(t), a.newUser(t)
	f := u.enroll(0)
	assert.Contains(t, string(u.must("/face/list-devices", nil).body), f.ID())
	assert.JSONEq(t, "[]", string(other.must("/face/list-devices", nil).body))
	other.refused("FACE_DEVICE_UNKNOWN", "/face/remove-device", object{"id": f.ID()})
	a.newBrowser(t).refused("FACE_SIGNED_OUT", "/face/remove-device", object{"id": f.ID()})
	assert.Len(t, a.faces(t, u), 1)
}

func testTokenBeforeRemoval(t *testing.T, a *app) {
	u, b := a.newUser(t), a.newBrowser(t)
	f := u.enroll(longAgo)
	signIn, confirmation := b.signInProof(f), u.confirmation(f, "Pay 9")
	u.must("/face/remove-device", object{"id": f.ID()})
	b.refused("FACE_DEVICE_REMOVED", "/sign-in/face", signIn)
	u.refused("FACE_DEVICE_REMOVED", "/test/confirm", confirmation)
	assert.Equal(t, 1, a.count(t, "session", where("userId", u.id)), "only that of the sign-up")
}

// The sign-in learns that its device is live, and the whole removal passes before that answer arrives.
func testRemovalDuringSignIn(t *testing.T, a *app) {
	u, b := a.newUser(t), a.newBrowser(t)
	f := u.enroll(0)
	proof := b.signInProof(f)
	a.whileHeld(t, true, func() { b.send("/sign-in/face", proof) }, func() { u.must("/face/remove-device", object{"id": f.ID()}) })
	assert.Empty(t, b.who())
}

func testRemovalAmongManySessions(t *testing.T, a *app) {
	u := a.newUser(t)
	f := u.enroll(0)
	for range 100 {
		u.signInByPassword()
	}
	b := a.signInByFace(t, f)
	u.must("/face/remove-device", object{"id": f.ID()})
	assert.Empty(t, b.who())
}

func testListingCatchesUp(t *testing.T, a *app) {
	u := a.newUser(t)
	f := u.enroll(0)
	b := a.signInByFace(t, f)
	a.revokeAtFaceveil(t, u, f)
	end := a.outage(t)
	u.refused("FACE_UNAVAILABLE", "/face/list-devices", nil)
	require.Equal(t, u.id, b.who(), "an outage is not an empty list")
	end()
	u.must("/face/list-devices", nil)
	assert.Empty(t, b.who())
}

func (a *app) revokeAtFaceveil(t *testing.T, u user, f face) {
	_, err := a.api.Admin.Revoke(t.Context(), protocol.RevokeRequest{User: u.id, Credential: f.ID()})
	require.NoError(t, err)
}

func testRevocationAtFaceveil(t *testing.T, a *app) {
	u := a.newUser(t)
	lost, kept := u.enroll(0), u.enroll(0)
	reading, writing, inOutage, inHang := a.signInByFace(t, lost), a.signInByFace(t, lost), a.signInByFace(t, lost), a.signInByFace(t, lost)
	other := a.signInByFace(t, kept)
	a.renew(t, kept)
	a.revokeAtFaceveil(t, u, lost)
	a.ageSessions(t, u, time.Minute)

	assert.Empty(t, reading.who())
	assert.Equal(t, http.StatusUnauthorized, writing.send("/update-user", object{"name": "Thief"}).status)
	assert.Equal(t, []string{u.id, u.id}, []string{u.who(), other.who()})

	end := a.outage(t)
	assert.Equal(t, u.id, inOutage.who(), "an outage signs nobody out")
	end()

	answered := make(chan string, 1)
	a.whileHeld(t, false, func() { answered <- inHang.who() }, func() { assert.Equal(t, u.id, <-answered, "nor does it hold a request up") })
	assert.Eventually(t, func() bool { return inHang.who() == "" }, time.Minute, 10*time.Millisecond)
}

func testImpersonationByFace(t *testing.T, a *app) {
	administrator, u := a.newAdministrator(t), a.newUser(t)
	lost, kept := administrator.enroll(0), administrator.enroll(0)
	thief, colleague := a.signInByFace(t, lost), a.signInByFace(t, kept)
	for _, b := range []*browser{thief, colleague} {
		b.must("/admin/impersonate-user", object{"userId": u.id})
	}
	administrator.must("/face/remove-device", object{"id": lost.ID()})
	u.must("/face/list-devices", nil)
	a.ageSessions(t, u, time.Minute)
	assert.Equal(t, []string{"", u.id}, []string{thief.who(), colleague.who()})
}

func testListedTokens(t *testing.T, a *app) {
	u := a.newUser(t)
	b := a.signInByFace(t, u.enroll(0))
	var sessions []struct{ Token, FaceDevice string }
	require.NoError(t, json.Unmarshal(b.must("/list-sessions", nil).body, &sessions))
	require.Len(t, sessions, 2)
	for _, session := range sessions {
		holder := a.newBrowser(t)
		holder.bearer = session.Token
		if session.FaceDevice != "" {
			assert.Equal(t, u.id, holder.who(), "its own token is as it was")
			continue
		}
		holder.refused("FACE_SIGNED_OUT", "/face/grant", object{})
		b.must("/revoke-session", object{"token": session.Token + "00"})
		assert.Equal(t, u.id, u.who())
		b.must("/revoke-session", object{"token": session.Token})
	}
	assert.Empty(t, u.who(), "a face can still end another session")
}
