package auth_test

import (
	"net/http"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// A test that needs only an app with the default options.
type appTest struct {
	name string
	run  func(*testing.T, *app)
}

// TestDefaults shares one process among them, in this order.
func TestDefaults(t *testing.T) {
	a := startApp(t, nil)
	for _, test := range []appTest{
		{"a face signs in once", testSignIn},
		{"a nonce is its browser's", testNonceIsBoundToBrowser},
		{"another site's page is refused", testOtherOrigin},
		{"a nonce expires", testNonceExpires},
		{"banned and deleted users get no session", testBannedAndDeleted},
		{"a face does not pass two-factor", testTwoFactor},
		{"an outage gives no session", testSignInOutage},
		{"enrolment needs a fresh session", testEnrolmentNeedsFreshSession},
		{"a face adds no faces", testFaceAddsNoFaces},
		{"an impersonator adds no face", testImpersonator},
		{"an anonymous user adds no face", testAnonymous},
		{"a face borrows no listed session", testListedTokens},
		{"a confirmation is for one action", testConfirmAction},
		{"a confirmation is the session's", testConfirmUser},
		{"nonces keep their purpose", testNoncePurpose},
		{"a new face confirms nothing", testConfirmAge},
		{"devices are their user's", testDevicesAreOwn},
		{"a token from before a removal is worthless", testTokenBeforeRemoval},
		{"a removal during a sign-in wins", testRemovalDuringSignIn},
		{"a removal finds a buried session", testRemovalAmongManySessions},
		{"a listing ends the sessions of revoked devices", testListingCatchesUp},
		{"a revocation at faceveil ends sessions", testRevocationAtFaceveil},
		{"an impersonation ends with its device", testImpersonationByFace},
		{"deleting a user erases the faces", testDeletion},
		{"taking an account back erases the faces", testRecovery},
		{"a reset during a grant wins", testResetDuringGrant},
		{"nothing else erases faces", testFacesStay},
	} {
		t.Run(test.name, func(t *testing.T) { test.run(t, a) })
	}
}

func testSignIn(t *testing.T, a *app) {
	u, b := a.newUser(t, "  Padded "), a.newBrowser(t)
	assert.Equal(t, "Padded", u.must("/face/grant", object{}).User.Name)
	proof := b.signInProof(u.enroll(0))
	assert.Empty(t, b.who())
	b.refused("FACE_PROOF_REFUSED", "/sign-in/face", object{"token": "not a token", "nonce": proof["nonce"]})
	assert.Equal(t, "Padded", b.must("/sign-in/face", proof).User.Name)
	assert.Equal(t, u.id, b.who())
	b.must("/sign-out", object{})
	b.refused("FACE_PROOF_REFUSED", "/sign-in/face", proof)
	assert.Empty(t, b.who())
}

func testNonceIsBoundToBrowser(t *testing.T, a *app) {
	f, own, other := a.newUser(t).enroll(0), a.newBrowser(t), a.newBrowser(t)
	proof := own.signInProof(f)
	other.refused("FACE_PROOF_REFUSED", "/sign-in/face", proof)
	other.must("/face/begin-sign-in", object{})
	other.refused("FACE_PROOF_REFUSED", "/sign-in/face", proof)
	other.refused("FACE_PROOF_REFUSED", "/sign-in/face", other.proof(f, "its own choice"))

	secondTab := own.must("/face/begin-sign-in", object{})
	assert.Contains(t, secondTab.header.Get("Set-Cookie"), "HttpOnly")
	own.must("/sign-in/face", proof)
}

func testOtherOrigin(t *testing.T, a *app) {
	u := a.newUser(t)
	f := u.enroll(0)
	proof := u.signInProof(f)
	u.origin = "http://localhost:1"
	for route, body := range map[string]object{
		"/sign-in/face": proof, "/face/grant": {}, "/face/remove-device": {"id": f.ID()}, "/face/begin-confirmation": {"action": "Pay 9"},
	} {
		assert.Equal(t, "INVALID_ORIGIN", u.send(route, body).Code, route)
	}
}

func testNonceExpires(t *testing.T, a *app) {
	b := a.newBrowser(t)
	proof := b.signInProof(a.newUser(t).enroll(0))
	assert.Zero(t, a.count(t, "verification", []object{{"field": "expiresAt", "operator": "gt", "value": time.Now().UTC().Add(10 * time.Minute)}}))
	a.update(t, "verification", where("value", "sign-in"), object{"expiresAt": time.Now().UTC().Add(-time.Second)})
	b.refused("FACE_PROOF_REFUSED", "/sign-in/face", proof)
}

func testBannedAndDeleted(t *testing.T, a *app) {
	u, b := a.newUser(t), a.newBrowser(t)
	f := u.enroll(0)
	a.newAdministrator(t).must("/admin/ban-user", object{"userId": u.id})
	b.refused("BANNED_USER", "/sign-in/face", b.signInProof(f))

	// Straight from the database, so that the face is still there.
	b.must("/test/delete-rows", object{"model": "user", "where": where("id", u.id)})
	b.refused("FACE_DEVICE_REMOVED", "/sign-in/face", b.signInProof(f))
	assert.Zero(t, a.count(t, "session", where("userId", u.id)))
}

func testTwoFactor(t *testing.T, a *app) {
	u, b := a.newUser(t), a.newBrowser(t)
	f := u.enroll(longAgo)
	a.update(t, "user", where("id", u.id), object{"twoFactorEnabled": true})
	b.refused("FACE_TWO_FACTOR", "/sign-in/face", b.signInProof(f))
	assert.Empty(t, b.who())
	u.signInByPassword().refused("FACE_SIGNED_OUT", "/face/grant", object{})
	u.must("/test/confirm", u.confirmation(f, "Pay 5"))
}

func testSignInOutage(t *testing.T, a *app) {
	u, b := a.newUser(t), a.newBrowser(t)
	proof := b.signInProof(u.enroll(0))
	a.outage(t)
	b.refused("FACE_UNAVAILABLE", "/sign-in/face", proof)
	assert.Equal(t, 1, a.count(t, "session", where("userId", u.id)), "only that of the sign-up")
	u.refused("FACE_UNAVAILABLE", "/face/grant", object{})
	u.refused("FACE_UNAVAILABLE", "/face/list-devices", nil)
	assert.Equal(t, u.id, u.signInByPassword().who())
}

func TestOptions(t *testing.T) {
	a := startApp(t, object{
		"readyAdmin": true,
		"policy":     object{"replacesTwoFactor": true, "minAgeSeconds": 0, "consent": "2027-01"},
		"options":    object{"emailAndPassword": object{"requireEmailVerification": true}, "rateLimit": object{"enabled": true}},
	})
	u, b := a.newUser(t), a.newBrowser(t)
	a.update(t, "user", where("id", u.id), object{"emailVerified": true})
	own := u.signInByPassword()
	f := own.enroll(0)
	assert.Equal(t, "2027-01", a.faces(t, u)[0].Consent)
	own.must("/test/confirm", own.confirmation(f, "Pay 5"))

	a.update(t, "user", where("id", u.id), object{"emailVerified": false})
	b.refused("FACE_EMAIL_NOT_VERIFIED", "/sign-in/face", b.signInProof(f))
	a.update(t, "user", where("id", u.id), object{"emailVerified": true, "twoFactorEnabled": true})
	assert.Equal(t, u.id, a.signInByFace(t, f).who())

	t.Run("rate limits", func(t *testing.T) {
		for route, limit := range map[string]int{"/face/grant": 10, "/face/begin-sign-in": 20, "/sign-in/face": 20} {
			passed := 0
			for own.send(route, object{}).status != http.StatusTooManyRequests {
				passed++
				require.LessOrEqual(t, passed, limit, route)
			}
			assert.GreaterOrEqual(t, passed, limit-2, route)
		}
	})
}
