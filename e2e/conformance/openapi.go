package conformance

import (
	"bytes"
	"encoding/json"
	"io"
	"net/http"
	"path/filepath"
	"strings"
	"testing"

	"github.com/getkin/kin-openapi/openapi3"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/faceveil/faceveil/e2e/webtest"
	"github.com/faceveil/faceveil/protocol"
)

// checkedTransport fails the test on a reply, or an accepted request, that the API's description does not allow.
// Its schemas admit no further field, so a score cannot pass.
type checkedTransport struct {
	tb   testing.TB
	api  *openapi3.T
	next http.RoundTripper
}

func newCheckedTransport(t *testing.T) checkedTransport {
	api, err := openapi3.NewLoader().LoadFromFile(filepath.Join(webtest.Root(t), "protocol", "openapi.yaml"))
	require.NoError(t, err)
	require.NoError(t, api.Validate(t.Context()))
	// A connection for each request: a backend may close one after refusing a body that it did not read.
	return checkedTransport{api: api, next: &http.Transport{DisableKeepAlives: true}}
}

func (c checkedTransport) RoundTrip(request *http.Request) (*http.Response, error) {
	response, err := c.next.RoundTrip(request)
	if err != nil || response.StatusCode == http.StatusNoContent {
		return response, err
	}
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	if err != nil {
		return nil, err
	}
	response.Body = io.NopCloser(bytes.NewReader(body))
	assert.Equal(c.tb, "application/json", response.Header.Get("Content-Type"))
	assert.Equal(c.tb, "no-store", response.Header.Get("Cache-Control"))
	if response.StatusCode == http.StatusOK {
		c.checkSuccess(request, body)
	} else {
		c.check(c.api.Components.Responses["Refusal"].Value.Content, bytes.NewReader(body))
		var refusal protocol.Error
		if err := json.Unmarshal(body, &refusal); err != nil {
			return nil, err
		}
		assert.Equal(c.tb, refusal.Code.Status(), response.StatusCode)
	}
	return response, nil
}

func (c checkedTransport) checkSuccess(request *http.Request, reply []byte) {
	for path, item := range c.api.Paths.Map() {
		operation := item.GetOperation(request.Method)
		if operation == nil || !strings.HasSuffix(request.URL.Path, path) {
			continue
		}
		c.check(operation.Responses.Status(http.StatusOK).Value.Content, bytes.NewReader(reply))
		if operation.RequestBody != nil {
			sent, _ := request.GetBody() // a copy of bytes in memory
			c.check(operation.RequestBody.Value.Content, sent)
		}
		return
	}
	c.tb.Errorf("%s %s succeeded, and is not in openapi.yaml", request.Method, request.URL.Path)
}

func (c checkedTransport) check(content openapi3.Content, body io.Reader) {
	var value any
	assert.NoError(c.tb, json.NewDecoder(body).Decode(&value))
	assert.NoError(c.tb, content.Get("application/json").Schema.Value.VisitJSON(value))
}
