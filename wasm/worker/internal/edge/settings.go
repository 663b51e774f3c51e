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

func readSettings(n names) (config server.Config, expireAfter time.Duration, err error) {
	for _, name := range []string{n.secret, n.origin} {
		if variable(name) == "" {
			return config, 0, &SetupError{name + " is missing", errors.New("see docs/deploy-workers.md")}
		}
	}
	if config.Secrets, err = server.ParseSecrets(variable(n.secret)); err != nil {
		return config, 0, &SetupError{n.secret + " is malformed", err}
	}
	if config.Policies, err = parsePolicies(variable(n.policy)); err != nil {
		return config, 0, &SetupError{n.policy + " is not valid", err}
	}
	days, err := strconv.ParseUint(cmp.Or(variable(n.expiry), "0"), 10, 16)
	if err != nil {
		return config, 0, &SetupError{n.expiry + " must be a whole number of days, up to 65535", err}
	}
	config.Origins, config.AdminTokens, config.Issuer = list(n.origin), list(n.adminToken), variable(n.issuer)
	if err := config.Check(); err != nil {
		return config, 0, &SetupError{fmt.Sprintf("%s, %s or %s is not valid", n.origin, n.adminToken, n.policy), err}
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
		return jsJSON.Call("stringify", value).String()
	}
}

// binding reports whether env has an object with this method, since calling another would crash the instance.
func binding(name, method string) (js.Value, bool) {
	value := cloudflare.GetBinding(name)
	return value, value.Type() == js.TypeObject && value.Get(method).Type() == js.TypeFunction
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
