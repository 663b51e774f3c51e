// Package settings holds what the command and the Worker must treat alike: their variables, and their clients' addresses.
package settings

import (
	"strings"
	"unicode"
)

// The names of the variables. Each holds a list.
const (
	Secret     = "FACEVEIL_SECRET"
	AdminToken = "FACEVEIL_ADMIN_TOKEN"
)

// List splits a value at commas and white space.
func List(value string) []string {
	return strings.FieldsFunc(value, func(r rune) bool { return r == ',' || unicode.IsSpace(r) })
}
