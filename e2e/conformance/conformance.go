// Package conformance is the one suite that every backend must pass. It speaks only HTTP, and checks each reply
// against protocol/openapi.yaml.
//
// It needs no control of the backend's clock or database. A twin, in this process and with the same secret, makes
// grants and challenges at other times, and credentials in any state, which the backend then imports.
package conformance

import (
	"net/http"
	"sync/atomic"
	"testing"
	"time"

	"github.com/faceveil/faceveil/client"
	"github.com/faceveil/faceveil/e2e/servertest"
	"github.com/faceveil/faceveil/e2e/synthetic"
	"github.com/faceveil/faceveil/server"
	"github.com/faceveil/faceveil/server/sqlstore"
)

// A backend must be configured with these, with no rate limit and with the default issuer.
var (
	Policy     = servertest.Policy
	Origins    = []string{servertest.Origin, "https://other.example.com"}
	AdminToken = servertest.AdminToken
)

// Target is a running backend. Its database need not be empty.
type Target struct {
	// URLs are the base URLs of its nodes. Requests go to each in turn.
	URLs []string
	// Secrets is its FACEVEIL_SECRET, and must hold at least two.
	Secrets []server.Secret
	// Restart stops the nodes, starts them on the same database and returns their URLs.
	Restart func() []string
}

// Run runs the suite.
func Run(t *testing.T, target Target) {
	transport := newCheckedTransport(t)
	for _, c := range []struct {
		name string
		run  func(*suite)
	}{
		{"EnrollAndSignIn", enrollAndSignIn},
		{"EnrollmentRetry", enrollmentRetry},
		{"Grants", grants},
		{"GrantRace", grantRace},
		{"Replacement", replacement},
		{"Replay", replay},
		{"ReplayRace", replayRace},
		{"ReplayAfterWait", replayAfterWait},
		{"Challenges", challenges},
		{"BadSignatures", badSignatures},
		{"TemplatesAreEncrypted", templatesAreEncrypted},
		{"TemplatesAreBound", templatesAreBound},
		{"TemplateKeyRotates", templateKeyRotates},
		{"P256", p256},
		{"ParallelGuesses", parallelGuesses},
		{"Lockout", lockout},
		{"LifetimeCap", lifetimeCap},
		{"Forgiveness", forgiveness},
		{"ClockSetBack", clockSetBack},
		{"RetiredProfile", retiredProfile},
		{"Origins", origins},
		{"Revocation", revocation},
		{"Erasure", erasure},
		{"Profiles", profiles},
		{"Renewal", renewal},
		{"RenewalGrants", renewalGrants},
		{"RenewalAndRevocation", renewalAndRevocation},
		{"RenewalRace", renewalRace},
		{"RenewalRacesRevocation", renewalRacesRevocation},
		{"RenewalCutShort", renewalCutShort},
		{"DeviceAndAge", deviceAndAge},
		{"DeviceIDOpensNothing", deviceIDOpensNothing},
		{"Standing", standing},
		{"Passkeys", passkeys},
		{"PasskeyRenewal", passkeyRenewal},
		{"PasskeyAfterManyRenewals", passkeyAfterManyRenewals},
		{"AdminToken", adminToken},
		{"MalformedRequests", malformedRequests},
		{"CopiedRecord", copiedRecord},
		{"ExportAndImport", exportAndImport},
		{"Reseal", reseal},
		{"Restart", restart},
	} {
		t.Run(c.name, func(t *testing.T) { c.run(newSuite(t, &target, transport)) })
	}
}

// suite is the state of one case.
type suite struct {
	*testing.T
	target *Target
	http   *http.Client
	turn   atomic.Int64
	faces  *synthetic.Source

	twin *servertest.Server
	// twinOffset moves the twin's clock.
	twinOffset atomic.Int64
}

func newSuite(t *testing.T, target *Target, transport checkedTransport) *suite {
	transport.tb = t
	s := &suite{T: t, target: target, http: &http.Client{Transport: transport}, faces: synthetic.New(1, Policy.Dim)}
	s.twin = s.startTwin(target.Secrets, Policy)
	return s
}

func (s *suite) startTwin(secrets []server.Secret, policy server.Policy) *servertest.Server {
	return servertest.Start(s, server.Config{
		Store: servertest.OpenStore(s, sqlstore.Memory), Secrets: secrets, Policies: []server.Policy{policy}, Origins: Origins,
		Now: func() time.Time { return time.Now().Add(time.Duration(s.twinOffset.Load())) },
	})
}

func (s *suite) endpoint() client.Endpoint {
	return client.Endpoint{URL: s.target.URLs[int(s.turn.Add(1))%len(s.target.URLs)], HTTP: s.http}
}

func (s *suite) device() *client.Client { return &client.Client{Endpoint: s.endpoint()} }

func (s *suite) verifier() *client.Verifier {
	verifier := client.NewVerifier("", Origins[0])
	verifier.Endpoint = s.endpoint()
	return verifier
}

func (s *suite) admin() *client.Admin {
	admin := client.NewAdmin("", AdminToken)
	admin.Endpoint = s.endpoint()
	return admin
}
