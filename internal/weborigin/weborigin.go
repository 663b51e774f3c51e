// Package weborigin spells origins in one way, for the server and for those who check its tokens.
package weborigin

import (
	"fmt"
	"net/url"
	"strings"
	"unicode"
)

// maxLength is protocol.MaxText.
const maxLength = 256

var defaultPorts = map[string]string{"http": ":80", "https": ":443"}

// Parse returns an origin as a browser writes it, since signatures and tokens hold its exact bytes.
func Parse(text string) (string, error) {
	u, err := url.Parse(text)
	if err != nil || len(text) > maxLength || u.Scheme == "" || u.Hostname() == "" || u.User != nil ||
		(u.Path != "" && u.Path != "/") || u.RawQuery != "" || u.Fragment != "" {
		return "", fmt.Errorf("origin %.80q must be a scheme and a host with no path, like https://app.example.com", text)
	}
	if strings.ContainsFunc(u.Host, func(r rune) bool { return r == '*' || r == ',' || r > unicode.MaxASCII }) {
		return "", fmt.Errorf("origin %.80q must name one host, in ASCII (punycode) and without a wildcard", text)
	}
	return u.Scheme + "://" + strings.TrimSuffix(strings.ToLower(u.Host), defaultPorts[u.Scheme]), nil
}
