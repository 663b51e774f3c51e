package auth_test

import (
	"encoding/json"
	"net/http"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func testEnrolmentNeedsFreshSession(t *testing.T, a *app) {
	a.newBrowser(t).refused("FACE_SIGNED_OUT", "/face/grant", object{})
	u := a.newUser(t)
	a.ageSessions(t, u, 9*time.Minute)
	u.must("/face/grant", object{})
	a.ageSessions(t, u, 11*time.Minute)
	u.refused("FACE_SESSION_NOT_FRESH", "/face/grant", object{})
	u.signInByPassword().must("/face/grant", object{})
}

func testFaceAddsNoFaces(t *testing.T, a *app) {
	u := a.newUser(t)
	f := u.enroll(0)
	b := a.signInByFace(t, f)
	b.refused("FACE_SESSION_NOT_FRESH", "/face/grant", object{})
	assert.Equal(t, http.StatusBadRequest, b.send("/update-session", object{"faceDevice": ""}).status)
	b.refused("FACE_SESSION_NOT_FRESH", "/face/grant", object{})

	// Nor through a session that it approves for a television.
	var codes struct {
		Device  string `json:"device_code"`
		User    string `json:"user_code"`
		Session string `json:"access_token"`
	}
	television := a.newBrowser(t)
	require.NoError(t, json.Unmarshal(television.must("/device/code", object{"client_id": "tv"}).body, &codes))
	b.must("/device?user_code="+codes.User, nil)
	b.must("/device/approve", object{"userCode": codes.User})
	require.NoError(t, json.Unmarshal(television.must("/device/token", object{
		"client_id": "tv", "device_code": codes.Device, "grant_type": "urn:ietf:params:oauth:grant-type:device_code",
	}).body, &codes))
	television.bearer = codes.Session
	television.refused("FACE_SESSION_NOT_FRESH", "/face/grant", object{})
	u.must("/face/list-devices", nil)
	assert.Equal(t, u.id, television.who())
	u.must("/face/remove-device", object{"id": f.ID()})
	assert.Empty(t, television.who())
}

func testAnonymous(t *testing.T, a *app) {
	guest := a.newBrowser(t)
	id := guest.must("/sign-in/anonymous", object{}).User.ID
	guest.refused("FACE_ANONYMOUS", "/face/grant", object{})

	a.outage(t)
	guest.must("/sign-up/email", object{"name": "Guest", "email": "guest@example.com", "password": password})
	assert.Zero(t, a.count(t, "user", where("id", id)), "signing up does not need faceveil")
}

func testImpersonator(t *testing.T, a *app) {
	administrator := a.newAdministrator(t)
	administrator.must("/admin/impersonate-user", object{"userId": a.newUser(t).id})
	administrator.refused("FACE_IMPERSONATED", "/face/grant", object{})
}
