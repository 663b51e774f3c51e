//go:build js && wasm

package main

import (
	"github.com/faceveil/faceveil/internal/keyschedule"
	"github.com/faceveil/faceveil/protocol"
)

// TemplateKey takes a grant or a challenge, and returns the key that its template is encrypted to, or nothing.
//
//go:wasmexport templateKey
func TemplateKey() int32 { return reply(protocol.TemplateKey(string(takeArguments()[0]))) }

// Schedule takes the result of ECDH, the sender's and the recipient's public keys, and the answers so far.
// Package crypto/sha256 would add a fifth to the module, so this asks WebCrypto for each HMAC, and starts over with
// the answer. It returns a step: an HMAC's key and message or, when it is done, the cipher's key and nonce.
//
//go:wasmexport schedule
func Schedule() int32 {
	args := takeArguments()
	answers, question := args[3:], ""
	ask := func(key, message string) string {
		if len(answers) > 0 {
			answer := answers[0]
			answers = answers[1:]
			return string(answer)
		}
		if question == "" {
			question = step(0, key, message)
		}
		return string(make([]byte, 32))
	}
	key, nonce := keyschedule.FirstMessage(ask, string(args[0]), string(args[1]), string(args[2]), protocol.TemplateInfo)
	if question != "" {
		return reply(question)
	}
	return reply(step(1, key, nonce))
}

// step is a byte that is 1 when the schedule is done, a byte for the key's length, the key and the rest.
func step(done byte, key, rest string) string {
	return string([]byte{done, byte(len(key))}) + key + rest
}

// EncryptedText takes the sender's public key and the ciphertext, and returns a request's template.
//
//go:wasmexport encryptedText
func EncryptedText() int32 {
	args := takeArguments()
	return reply(protocol.EncryptedPrefix + protocol.Encode(append(args[0], args[1]...)))
}
