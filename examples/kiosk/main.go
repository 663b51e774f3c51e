// Command kiosk shows a device that several people share. It keeps one key file for each user, and reads the frames
// of one person from standard input, as faceveil-embed prints them.
//
//	faceveil-embed 1.jpg 2.jpg 3.jpg | kiosk -server URL enroll GRANT
//	faceveil-embed now.jpg | kiosk -server URL sign-in USER NONCE
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"github.com/faceveil/faceveil/client"
	"github.com/faceveil/faceveil/core"
	"github.com/faceveil/faceveil/protocol"
)

func main() {
	if err := run(context.Background(), os.Args[1:], os.Stdin, os.Stdout); err != nil {
		fmt.Fprintln(os.Stderr, "kiosk:", err)
		os.Exit(1)
	}
}

func run(ctx context.Context, args []string, camera io.Reader, out io.Writer) error {
	flags := flag.NewFlagSet("kiosk", flag.ExitOnError)
	server := flags.String("server", "http://localhost:8080", "the faceveil server")
	config, _ := os.UserConfigDir() // without one, the keys go under the working directory
	keys := flags.String("keys", filepath.Join(config, "faceveil-kiosk"), "the folder for the users' keys")
	_ = flags.Parse(args) // exits on an error
	k := kiosk{client.New(*server), keyFolder(*keys), camera}

	var result string
	var err error
	switch {
	case flags.Arg(0) == "enroll" && flags.NArg() == 2:
		result, err = k.enroll(ctx, flags.Arg(1))
	case flags.Arg(0) == "sign-in" && flags.NArg() == 3:
		result, err = k.signIn(ctx, flags.Arg(1), flags.Arg(2))
	default:
		err = errors.New("usage: kiosk [-server URL] [-keys DIR] enroll GRANT | sign-in USER NONCE")
	}
	if err == nil {
		_, err = fmt.Fprintln(out, result)
	}
	return err
}

type kiosk struct {
	client *client.Client
	keys   keyFolder
	camera io.Reader
}

// enroll returns the user whom the grant names.
func (k kiosk) enroll(ctx context.Context, grant string) (string, error) {
	model, frames, err := look(k.camera)
	if err != nil {
		return "", err
	}
	var user string
	_, err = k.client.Enroll(ctx, client.Enrollment{
		Grant: grant, Label: "Kiosk", Model: model, Embeddings: frames,
		Save: func(credential *client.Credential) error {
			if err := k.keys.create(credential); err != nil {
				return err
			}
			user = credential.User
			return nil
		},
	})
	// If only the reply was lost, the server has the credential, so the key must stay.
	if err != nil && user != "" && !errors.Is(err, client.ErrUnconfirmed) {
		err = errors.Join(err, k.keys.remove(user))
	}
	return user, err
}

// signIn returns a token. The user says who they are, with a badge for example: a face is never searched for.
func (k kiosk) signIn(ctx context.Context, user, nonce string) (string, error) {
	credential, err := k.keys.load(user)
	if err != nil {
		return "", err
	}
	model, frames, err := look(k.camera)
	if err != nil {
		return "", err
	}
	// Another model's embeddings can have the same length, and would cost the user an attempt.
	if model != "" && model != credential.Model() {
		return "", fmt.Errorf("%q was enrolled with another model than %s", user, model)
	}
	embedding, err := core.Average(frames)
	if err != nil {
		return "", err
	}
	reply, err := k.client.SignIn(ctx, credential, embedding, nonce)
	if code := client.CodeOf(err); code == protocol.CodeRevoked || code == protocol.CodeDisabled {
		err = errors.Join(err, k.keys.remove(user)) // makes room for a new enrolment
	}
	return reply.Token, err
}
