package auth_test

import (
	"net/http"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/faceveil/faceveil/client"
	"github.com/faceveil/faceveil/protocol"
)

func testDeletion(t *testing.T, a *app) {
	for name, request := range map[string]func(*testing.T, user) (*browser, string, object){
		"by the user": func(_ *testing.T, u user) (*browser, string, object) { return u.browser, "/delete-user", object{} },
		"by an administrator": func(t *testing.T, u user) (*browser, string, object) {
			return a.newAdministrator(t).browser, "/admin/remove-user", object{"userId": u.id}
		},
		"by other code": func(_ *testing.T, u user) (*browser, string, object) {
			return u.browser, "/test/delete-user", object{"id": u.id}
		},
	} {
		t.Run(name, func(t *testing.T) {
			u := a.newUser(t)
			f, unspent := u.enroll(0), u.must("/face/grant", object{}).Grant
			b, route, body := request(t, u)

			end := a.outage(t)
			b.refused("FACE_UNAVAILABLE", route, body)
			assert.Equal(t, u.id, u.signInByPassword().who(), "the user stays whole while the faces do")
			end()

			b.must(route, body)
			assert.Zero(t, a.count(t, "user", where("id", u.id)))
			assert.Empty(t, a.faces(t, u))
			_, err := a.api.Client.Enroll(t.Context(), client.Enrollment{Grant: unspent, Embeddings: [][]float32{f.sample}})
			assert.Equal(t, protocol.CodeGrantExpired, client.CodeOf(err))
		})
	}
}

func resetPassword(t *testing.T, u user) *browser {
	owner := u.app.newBrowser(t)
	owner.must("/request-password-reset", object{"email": u.email})
	mail := owner.must("/test/mailed", object{})
	owner.must("/reset-password", object{"token": mail.Token, "newPassword": password})
	assert.Equal(t, mail.Resets+1, owner.must("/test/mailed", object{}).Resets, "the application's own callback still runs")
	return u.signInByPassword()
}

func useMagicLink(t *testing.T, u user) *browser {
	owner := u.app.newBrowser(t)
	owner.must("/sign-in/magic-link", object{"email": u.email})
	owner.must("/magic-link/verify?token="+owner.must("/test/mailed", object{}).Token, nil)
	return owner
}

// Someone signs up under another's address, or steals a password, and enrols a face. Then the owner comes.
func testRecovery(t *testing.T, a *app) {
	for name, takeBack := range map[string]func(*testing.T, user) *browser{
		"by a password reset": resetPassword,
		"by an administrator's reset": func(t *testing.T, u user) *browser {
			a.newAdministrator(t).must("/admin/set-user-password", object{"userId": u.id, "newPassword": password})
			return u.signInByPassword()
		},
		"by a magic link": useMagicLink,
		"by a code, with the password unlinked": func(t *testing.T, u user) *browser {
			owner := a.newBrowser(t)
			owner.must("/test/delete-rows", object{"model": "account", "where": where("userId", u.id)})
			owner.must("/email-otp/send-verification-otp", object{"email": u.email, "type": "sign-in"})
			owner.must("/sign-in/email-otp", object{"email": u.email, "otp": owner.must("/test/mailed", object{}).Token})
			return owner
		},
	} {
		t.Run(name, func(t *testing.T) {
			u := a.newUser(t)
			intruder := a.signInByFace(t, u.enroll(0))
			owner := takeBack(t, u)
			assert.Empty(t, a.faces(t, u))
			assert.Empty(t, intruder.who())
			u.refused("FACE_SIGNED_OUT", "/face/grant", object{})
			assert.Equal(t, u.id, a.signInByFace(t, owner.enroll(0)).who())
		})
		t.Run(name+" during an outage", func(t *testing.T) {
			u := a.newUser(t)
			f := u.enroll(0)
			intruder := a.signInByFace(t, f)
			end := a.outage(t)
			assert.Equal(t, u.id, takeBack(t, u).who())
			assert.Empty(t, intruder.who())
			end()
			intruder.refused("FACE_DEVICE_REMOVED", "/sign-in/face", intruder.signInProof(f))
			assert.Empty(t, a.faces(t, u))
		})
	}
}

// The thief's request for a grant has passed its checks, and reaches faceveil only after the erasure.
func testResetDuringGrant(t *testing.T, a *app) {
	u := a.newUser(t)
	a.whileHeld(t, false, func() { u.refused("FACE_SIGNED_OUT", "/face/grant", object{}) }, func() { resetPassword(t, u) })
}

func testFacesStay(t *testing.T, a *app) {
	u := a.newUser(t)
	a.update(t, "user", where("id", u.id), object{"emailVerified": true})
	u.enroll(0)
	useMagicLink(t, u)
	u.must("/change-password", object{"currentPassword": password, "newPassword": password, "revokeOtherSessions": true})
	for _, stranger := range []*browser{a.newBrowser(t), a.newUser(t).browser} {
		assert.GreaterOrEqual(t, stranger.send("/admin/set-user-password", object{"userId": u.id, "newPassword": password}).status, http.StatusBadRequest)
	}
	assert.Len(t, a.faces(t, u), 1)
	assert.Equal(t, u.id, u.who())
}
