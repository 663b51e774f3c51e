//go:build js && wasm

package edge

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"syscall/js"
	"time"

	"github.com/syumai/workers/cloudflare"

	"github.com/faceveil/faceveil/internal/settings"
	"github.com/faceveil/faceveil/server"
)

const (
	originVariable = "FACEVEIL_ORIGIN"
	policyVariable = "FACEVEIL_POLICY"
	issuerVariable = "FACEVEIL_ISSUER"
	expiryVariable = "FACEVEIL_EXPIRE_DAYS"
)

func readSettings() (config server.Config, expireAfter time.Duration, err error) {
	for _, name := range []string{settings.Secret, originVariable} {
		if variable(name) == "" {
			return config, 0, &SetupError{name + " is missing", errors.New("see docs/deploy-workers.md")}
		}
	}
	if config.Secrets, err = server.ParseSecrets(variable(settings.Secret)); err != nil {
		return config, 0, &SetupError{settings.Secret + " is malformed", err}
	}
	if config.Policies, err = parsePolicies(variable(policyVariable)); err != nil {
		return config, 0, &SetupError{policyVariable + " is not valid", err}
	}
	days, err := strconv.ParseUint(cmp.Or(variable(expiryVariable), "0"), 10, 16)
	if err != nil {
		return config, 0, &SetupError{expiryVariable + " must be a whole number of days, up to 65535", err}
	}
	config.Origins, config.AdminTokens, config.Issuer = list(originVariable), list(settings.AdminToken), variable(issuerVariable)
	if err := config.Check(); err != nil {
		return config, 0, &SetupError{fmt.Sprintf("%s, %s or %s is not valid", originVariable, settings.AdminToken, policyVariable), err}
	}
	return config, time.Duration(days) * 24 * time.Hour, nil
}

// variable returns as JSON what wrangler.json gave as a number, an array or an object.
func variable(name string) string {
	switch value := cloudflare.GetBinding(name); value.Type() {
	case js.TypeUndefined, js.TypeNull:
		return ""
	case js.TypeString:
		return strings.TrimSpace(value.String())
	default:
		return js.Global().Get("JSON").Call("stringify", value).String()
	}
}

// list takes a JSON array, or a text with commas.
func list(name string) (items []string) {
	text := variable(name)
	if json.Unmarshal([]byte(text), &items) == nil {
		return items
	}
	return settings.List(text)
}

// parsePolicies takes one policy, an array of policies and built-in models, or such models with commas between them.
func parsePolicies(text string) ([]server.Policy, error) {
	var entries []string
	var array []json.RawMessage
	switch {
	case !strings.ContainsAny(text, "[{"):
		entries = settings.List(text)
	case json.Unmarshal([]byte(text), &array) != nil:
		entries = []string{text}
	case len(array) == 0:
		return nil, errors.New("the array is empty")
	}
	for _, element := range array {
		entry := string(element)
		_ = json.Unmarshal(element, &entry) // only a string is unquoted
		entries = append(entries, entry)
	}
	return server.SelectPolicies(entries, func(entry string) (server.Policy, error) {
		if !strings.Contains(entry, "{") {
			return server.Policy{}, fmt.Errorf("%.60q is neither a policy nor the model of a built-in one", entry)
		}
		return server.ParsePolicy([]byte(entry))
	})
}
