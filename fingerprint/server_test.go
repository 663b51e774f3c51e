package fingerprint

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/faceveil/faceveil/core"
	"github.com/faceveil/faceveil/e2e/servertest"
	"github.com/faceveil/faceveil/protocol"
	"github.com/faceveil/faceveil/server"
)

// kioskLink is the linkCosine of the docs. Training scans of two fingers have a cosine just below zero.
const kioskLink = 0.01

func TestFingerEnrolsAndSignsIn(t *testing.T) {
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
		return model.Embed(set[finger*impressions+impression-1].print)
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

		_, err = srv.Client.SignIn(t.Context(), credential, model.Embed(model.prints[3*finger]), "")
		require.NoError(t, err, "the docs warn that the model and a credential are enough to sign in")
	}
}
