//go:build js && wasm

package main

import (
	"slices"
	"unsafe"

	"github.com/faceveil/faceveil/core"
	"github.com/faceveil/faceveil/protocol"
)

const baselineRefusal = "the server asks for a baseline scheme, which is unsafe to enrol with"

var protector *core.Protector

// Open takes a key and a profile for protect and enroll to use, and returns the profile in full.
//
//go:wasmexport open
func Open() int32 {
	args := takeArguments()
	key, err := core.NewKey(args[0])
	if err != nil {
		return refuse(err)
	}
	profile, err := core.ParseProfile(string(args[1]))
	if err != nil {
		return refuse(err)
	}
	if protector, err = core.NewProtector(key, profile); err != nil {
		return refuse(err)
	}
	return reply(profile.String())
}

// CheckRenewal takes a credential's profile, the one that the server offers in its place, and the samples' model.
//
//go:wasmexport checkRenewal
func CheckRenewal() int32 {
	args := takeArguments()
	current, err := core.ParseProfile(string(args[0]))
	if err != nil {
		return refuse(err)
	}
	next, err := core.ParseProfile(string(args[1]))
	if err == nil {
		err = current.CheckRenewal(next, string(args[2]))
	}
	if err != nil {
		return refuse(err)
	}
	return 0
}

// Protect returns the template of the embedding that is in the buffer, which saves a call and a copy.
//
//go:wasmexport protect
func Protect(dim int32) int32 { return replyTemplate(protector.Protect(floats[:dim])) }

// Enroll takes embeddings, and returns the template of their mean.
//
//go:wasmexport enroll
func Enroll() int32 { return replyTemplate(protector.Enroll(takeEmbeddings())) }

// EnrollBinary is Enroll with the template in its binary form, which is what a request encrypts.
//
//go:wasmexport enrollBinary
func EnrollBinary() int32 {
	template, err := protector.Enroll(takeEmbeddings())
	if err != nil {
		return refuse(err)
	}
	data, _ := template.AppendBinary(buffer[:0]) // fails only for the zero Template
	return reply(data)
}

// Match takes two templates as text, and returns their score. A refusal is negative, as for any other command.
//
//go:wasmexport match
func Match() float64 {
	var templates [2]core.Template
	for i, text := range takeArguments() {
		var err error
		if templates[i], err = core.ParseTemplate(string(text)); err != nil {
			return float64(^reply([]string{"first", "second"}[i] + " argument: " + err.Error()))
		}
	}
	score, err := core.Match(templates[0], templates[1])
	if err != nil {
		return float64(refuse(err))
	}
	return score
}

// CheckOnePerson takes embeddings, and refuses them unless the link joins them all.
//
//go:wasmexport checkOnePerson
func CheckOnePerson(link float64) int32 {
	if err := core.CheckOnePerson(takeEmbeddings(), link); err != nil {
		return refuse(err)
	}
	return 0
}

func takeEmbeddings() (embeddings [][]float32) {
	for _, raw := range takeArguments() {
		embeddings = append(embeddings, unsafe.Slice((*float32)(unsafe.Pointer(unsafe.SliceData(raw))), len(raw)/4))
	}
	return embeddings
}

func replyTemplate(template core.Template, err error) int32 {
	if err != nil {
		return refuse(err)
	}
	text, err := template.AppendText(buffer[:0])
	if err != nil {
		return refuse(err)
	}
	return reply(text)
}

// Encode takes a public key or a signature, and returns its text.
//
//go:wasmexport encode
func Encode() int32 { return reply(protocol.Encode(takeArguments()[0])) }

// CredentialID takes a public key.
//
//go:wasmexport credentialId
func CredentialID() int32 { return reply(protocol.CredentialID(takeArguments()[0])) }

// EnrollBytes takes the origin, then the name and value of each field of an enrolment, and returns what to sign.
//
//go:wasmexport enrollBytes
func EnrollBytes() int32 {
	args := takeArguments()
	if protector.Profile().Scheme.Baseline() {
		return ^reply(baselineRefusal)
	}
	var request protocol.EnrollRequest
	return replySignedBytes(args, request.SignedFields(), request.SignedBytes)
}

// SignInBytes is EnrollBytes for a sign-in.
//
//go:wasmexport signInBytes
func SignInBytes() int32 {
	var request protocol.SignInRequest
	return replySignedBytes(takeArguments(), request.SignedFields(), request.SignedBytes)
}

func replySignedBytes(args [][]byte, fields []protocol.Field, signedBytes func(origin string) []byte) int32 {
	for named := args[1:]; len(named) > 0; named = named[2:] {
		at := slices.IndexFunc(fields, func(field protocol.Field) bool { return field.Name == string(named[0]) })
		if at < 0 {
			return ^reply("the request has a field that is not signed: " + string(named[0]))
		}
		*fields[at].Value = string(named[1])
	}
	return reply(signedBytes(string(args[0])))
}
