package server

import (
	"bytes"
	"crypto/ed25519"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strings"
	"unicode"

	"github.com/faceveil/faceveil/internal/primitive"
	"github.com/faceveil/faceveil/protocol"
)

const (
	// maxNesting is far above the three levels of the deepest request.
	maxNesting = 32
	// maxValues is above the fields of all the rows of an import.
	maxValues = 32 * protocol.MaxBatchRows
	// signatureSize holds for both kinds of key: ECDSA's r and s take 32 bytes each.
	signatureSize = 64
)

func refuse(code protocol.Code, message string) *protocol.Error {
	return &protocol.Error{Code: code, Message: message}
}

func badRequest(format string, args ...any) error {
	return refuse(protocol.CodeBadRequest, fmt.Sprintf(format, args...))
}

// decodeJSON reads exactly one value with no unknown field. Its errors name fields, and never repeat values.
func decodeJSON(data []byte, into any) error {
	if err := checkShape(data); err != nil {
		return err
	}
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.DisallowUnknownFields()
	err := decoder.Decode(into)
	if err == nil {
		if len(bytes.TrimSpace(data[decoder.InputOffset():])) > 0 {
			return errors.New("more follows the JSON object")
		}
		return nil
	}
	if wrongType, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		if wrongType.Field == "" {
			return errors.New("the JSON is not an object")
		}
		return fmt.Errorf("the field %.60q has the wrong type", wrongType.Field)
	}
	if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		return errors.New("the JSON is empty or cut short")
	}
	return fmt.Errorf("invalid JSON: %.100s", strings.TrimPrefix(err.Error(), "json: "))
}

// checkShape runs before the decoder, whose own limit of 10,000 levels overflows a WebAssembly host's stack,
// and which allocates a whole row for the three bytes of "{},".
func checkShape(data []byte) error {
	if bytes.Count(data, []byte("["))+bytes.Count(data, []byte("{")) <= maxNesting && bytes.Count(data, []byte(",")) < maxValues {
		return nil
	}
	depth, values, quoted := 0, 1, false
	for i := 0; i < len(data); i++ {
		switch c := data[i]; {
		case c == '"':
			quoted = !quoted
		case quoted && c == '\\':
			i++
		case quoted:
		case c == '[' || c == '{':
			if depth++; depth > maxNesting {
				return fmt.Errorf("the JSON is nested more than %d deep", maxNesting)
			}
		case c == ']' || c == '}':
			depth--
		case c == ',':
			if values++; values > maxValues {
				return fmt.Errorf("the JSON holds more than %d values", maxValues)
			}
		}
	}
	return nil
}

// checkText refuses U+FFFD too: JSON coders put it in place of any invalid sequence, which would merge users.
func checkText(field, value string, limit int) error {
	if len(value) > limit {
		return badRequest("%s is longer than %d bytes", field, limit)
	}
	if strings.ContainsFunc(value, func(r rune) bool { return unicode.IsControl(r) || r == unicode.ReplacementChar }) {
		return badRequest("%s has a control character or is not valid Unicode", field)
	}
	return nil
}

func checkUser(user string) error {
	if user == "" {
		return badRequest("user is missing")
	}
	return checkText("user", user, protocol.MaxText)
}

// checkID checks the id of a credential or a grant.
func checkID(field, id string) error {
	if len(id) != protocol.CredentialIDLength || strings.Trim(id, "0123456789abcdef") != "" {
		return badRequest("%s must be %d lower-case hexadecimal digits", field, protocol.CredentialIDLength)
	}
	return nil
}

func decodePublicKey(text string) ([]byte, error) {
	key, err := protocol.Decode(text)
	_, isPasskey := protocol.ParsePasskeyKey(key)
	if err != nil || (len(key) != ed25519.PublicKeySize && !protocol.IsPoint(key) && !isPasskey) {
		return nil, badRequest("publicKey must be an Ed25519 key, an uncompressed P-256 point or a passkey's key, in unpadded base64url")
	}
	return key, nil
}

func checkSignature(field string, publicKey, message []byte, text string) error {
	signature, err := protocol.Decode(text)
	if err != nil || len(signature) != signatureSize {
		return badRequest("%s must be %d bytes in unpadded base64url", field, signatureSize)
	}
	if key, isPasskey := protocol.ParsePasskeyKey(publicKey); isPasskey {
		publicKey = key.Signing[:]
	}
	if !primitive.Verify(publicKey, message, signature) {
		return refuse(protocol.CodeBadSignature, "the "+field+" does not cover this request and the credential's origin")
	}
	return nil
}
