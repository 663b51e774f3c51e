//go:build !js

package fingerprint

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/faceveil/faceveil/client"
	"github.com/faceveil/faceveil/core"
	"github.com/faceveil/faceveil/e2e/servertest"
	"github.com/faceveil/faceveil/protocol"
	"github.com/faceveil/faceveil/server"
)

// kioskLink is the linkCosine of the docs. Training scans of two fingers have a cosine just below zero.
const kioskLink = 0.01

func TestAnyFingerEnrolsAndSignsIn(t *testing.T) {
	srv := servertest.Start(t, server.Config{Policies: servertest.Builtin(t, "sface", "fingerprint")})
	enrol := func(scans ...[]Minutia) (*client.Credential, error) {
		enrollment := client.Enrollment{Grant: srv.NewGrant(t, "user")}
		for _, minutiae := range scans {
			enrollment.Embeddings = append(enrollment.Embeddings, mustEmbed(t, minutiae))
		}
		return srv.Client.Enroll(t.Context(), enrollment)
	}
	for finger := range 3 {
		_, err := enrol(touch(finger, 1), touch(finger, 2), touch(finger+1, 1))
		require.ErrorContains(t, err, "not all of one person")
		credential, err := enrol(touch(finger, 1), touch(finger, 2), touch(finger, 3))
		require.NoError(t, err)
		_, err = srv.Client.SignIn(t.Context(), credential, mustEmbed(t, touch(finger+1, 4)), "")
		assert.Equal(t, protocol.CodeNoMatch, client.CodeOf(err))
		_, err = srv.Client.SignIn(t.Context(), credential, mustEmbed(t, touch(finger, 4)), "")
		require.NoError(t, err)
	}
}

// A client picks a policy by the length of its embeddings, and some face models have 4,096 values too.
func TestThePolicyIsServedOnlyByName(t *testing.T) {
	policies := servertest.Builtin(t)
	require.NotEmpty(t, policies)
	for _, policy := range policies {
		assert.NotEqual(t, Dim, policy.Dim, policy.Model)
	}
}

func TestTrainedFingerEnrolsAndSignsIn(t *testing.T) {
	for name, set := range targetSets(t) {
		t.Run(name, func(t *testing.T) { testKiosk(t, set) })
	}
}

// testKiosk enrols five fingers. Each must sign in, and refuse the next user and a stranger.
func testKiosk(t *testing.T, set printSet) {
	const users, impressions = 5, 8
	model := mustTrain(t, set[:users*impressions].training().prints())
	srv := servertest.Start(t, server.Config{
		Policies: []server.Policy{{Model: "kiosk", Dim: model.Dim(), MinCosine: kioskCosine, LinkCosine: kioskLink}},
	})
	vector := func(finger, impression int) []float32 {
		return model.EmbedUnchecked(set[finger*impressions+impression-1].print)
	}
	for finger := range users {
		scans := [][]float32{vector(finger, 1), vector(finger, 2), vector(finger, 3)}
		mixed := append(scans[:2:2], vector((finger+1)%users, 1))
		require.ErrorContains(t, core.CheckOnePerson(mixed, kioskLink), "not all of one person")
		credential := srv.Enroll(t, "user", scans)
		for _, other := range []int{(finger + 1) % users, finger + users} {
			_, err := srv.Client.SignIn(t.Context(), credential, vector(other, 4), "")
			var refusal *protocol.Error
			require.ErrorAs(t, err, &refusal, "finger %d as %d", other, finger)
			assert.Equal(t, protocol.CodeNoMatch, refusal.Code)
		}
		reply, err := srv.Client.SignIn(t.Context(), credential, vector(finger, 4), "")
		require.NoError(t, err, "finger %d", finger)
		assert.NotEmpty(t, reply.Token)

		_, err = srv.Client.SignIn(t.Context(), credential, model.EmbedUnchecked(printOf(model.prints()[3*finger])), "")
		require.NoError(t, err, "the docs warn that the model and a credential are enough to sign in")
	}
}
