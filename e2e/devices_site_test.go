package e2e

import (
	"crypto/rand"
	"encoding/json"
	"errors"
	"net/http"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/faceveil/faceveil/client"
	"github.com/faceveil/faceveil/e2e/synthetic"
	"github.com/faceveil/faceveil/protocol"
)

// accountSite adds an application's backend to a widgetSite. Each route under /app/ takes an accountRequest,
// and answers JSON.
type accountSite struct{ *widgetSite }

type accountRequest struct{ User, ID, Action, Token, Nonce string }

func startAccountSite(tb testing.TB) accountSite { return startAccountSiteAt(tb, "127.0.0.1") }

func startAccountSiteAt(tb testing.TB, host string) accountSite {
	site := accountSite{startWidgetSiteAt(tb, host)}
	ctx := tb.Context()
	var actions sync.Map // by nonce
	for name, route := range map[string]func(accountRequest) (any, error){
		"grant": func(r accountRequest) (any, error) {
			reply, err := site.API.Admin.Grant(ctx, protocol.GrantRequest{User: r.User})
			return reply.Grant, err
		},
		"nonce": func(r accountRequest) (any, error) {
			nonce := rand.Text()
			actions.Store(nonce, r.Action)
			return nonce, nil
		},
		"verify": func(r accountRequest) (any, error) {
			action, issued := actions.LoadAndDelete(r.Nonce)
			if !issued {
				return nil, errors.New("unknown nonce")
			}
			claims, err := client.NewVerifier(site.API.URL, site.URL).Verify(ctx, r.Token, r.Nonce)
			if err != nil {
				return nil, err
			}
			return []any{claims.Subject, action}, nil
		},
		"devices": func(r accountRequest) (any, error) {
			list, err := site.API.Admin.Credentials(ctx, protocol.UserRequest{User: r.User})
			return list.Credentials, err
		},
		"remove": func(r accountRequest) (any, error) {
			return site.API.Admin.Revoke(ctx, protocol.RevokeRequest{User: r.User, Credential: r.ID})
		},
	} {
		site.Mux.HandleFunc("POST /app/"+name, func(w http.ResponseWriter, r *http.Request) {
			var request accountRequest
			var reply any
			err := json.NewDecoder(r.Body).Decode(&request)
			if err == nil {
				reply, err = route(request)
			}
			if err != nil {
				http.Error(w, err.Error(), http.StatusForbidden)
				return
			}
			_ = json.NewEncoder(w).Encode(reply)
		})
	}
	return site
}

// addDevices enrols the user on devices other than the browser.
func (s accountSite) addDevices(tb testing.TB, user string, labels ...string) {
	tb.Helper()
	for _, label := range labels {
		face := synthetic.New(1, 128).Stranger()
		_, err := s.API.Client.Enroll(tb.Context(), client.Enrollment{Grant: s.API.NewGrant(tb, user), Label: label, Model: "sface", Embeddings: [][]float32{face}})
		require.NoError(tb, err)
	}
}

// labelsOf returns the labels of the devices that the server has for the user.
func (s accountSite) labelsOf(tb testing.TB, user string) (labels []string) {
	tb.Helper()
	list, err := s.API.Admin.Credentials(tb.Context(), protocol.UserRequest{User: user})
	require.NoError(tb, err)
	for _, credential := range list.Credentials {
		labels = append(labels, credential.Label)
	}
	return labels
}
