package main

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/faceveil/faceveil/client"
	"github.com/faceveil/faceveil/cmd/faceveil/internal/secretfile"
	"github.com/faceveil/faceveil/internal/textfile"
	"github.com/faceveil/faceveil/protocol"
)

const (
	pendingSuffix = ".pending"
	// pendingLife is long past a grant's, so that no request can still arrive for older keys.
	pendingLife = 2 * protocol.GrantSeconds * time.Second
	// renewalTime is limited because a caller may wait for the exit before it uses the token.
	renewalTime = 10 * time.Second
)

// credentialFile is a credential on the disk. Each try at renewing it saves its keys in a file of their own beside
// it, which takes its place once the server is known to have them. Several processes may do so at once.
type credentialFile struct {
	*client.Credential
	path string
	// stuck says why the file could not be replaced. The keys in use are then those of a pending file.
	stuck error
}

func readCredentialFile(path string) (*credentialFile, error) {
	credential, err := textfile.Parse(path, maxCredentialFile, client.ParseCredential)
	// A renewal must replace a link's target. A pipe has none, and keeps its name.
	if target, err := filepath.EvalSymlinks(path); err == nil {
		path = target
	}
	return &credentialFile{Credential: credential, path: path}, err
}

func (f *credentialFile) replaceable() bool {
	info, err := os.Lstat(f.path)
	return err == nil && info.Mode().IsRegular() && f.path != "-"
}

// pendingPrefix names the credential, so that leftovers never replace a file that was enrolled anew.
func (f *credentialFile) pendingPrefix() string { return f.path + "." + f.ID()[:8] + "-" }

func (f *credentialFile) pending() (paths []string) {
	folder, prefix := filepath.Split(f.pendingPrefix())
	entries, _ := os.ReadDir(filepath.Clean(folder)) // a folder that cannot be listed does not stop a sign-in
	for _, entry := range entries {
		if strings.HasPrefix(entry.Name(), prefix) && strings.HasSuffix(entry.Name(), pendingSuffix) {
			paths = append(paths, folder+entry.Name())
		}
	}
	return paths
}

// signIn turns to the successor if the credential has been renewed: by a request whose reply was lost, or by another process.
func (f *credentialFile) signIn(ctx context.Context, device *client.Client, embedding []float32, nonce string) (protocol.SignInResponse, error) {
	if err := f.settle(ctx, device); err != nil {
		return protocol.SignInResponse{}, err
	}
	reply, err := device.SignIn(ctx, f.Credential, embedding, nonce)
	if client.CodeOf(err) != protocol.CodeRevoked || !f.replaceable() || f.stuck != nil {
		return reply, err
	}
	revoked := f.ID()
	if err := f.settle(ctx, device); err != nil {
		return reply, err
	}
	if current, err := readCredentialFile(f.path); err == nil && f.ID() == revoked {
		*f = *current
	}
	if f.ID() == revoked {
		return reply, err
	}
	return f.signIn(ctx, device, embedding, nonce)
}

// settle asks the server about pending keys. With none, it sends nothing.
func (f *credentialFile) settle(ctx context.Context, device *client.Client) error {
	for _, path := range f.pending() {
		info, err := os.Stat(path)
		overdue := err == nil && time.Since(info.ModTime()) > pendingLife
		next, err := textfile.Parse(path, maxCredentialFile, client.ParseCredential)
		if errors.Is(err, fs.ErrPermission) {
			return err
		}
		// A file that was never written in full was never sent either.
		if err == nil {
			if enrolled, err := device.IsEnrolled(ctx, next); err != nil {
				return err
			} else if enrolled {
				f.promote(path, next)
				return nil
			}
		}
		if overdue {
			_ = os.Remove(path) // a leftover costs only a question
		}
	}
	return nil
}

func (f *credentialFile) promote(path string, next *client.Credential) {
	others := f.pending()
	f.Credential = next
	// The pending file is gone if another process was first.
	if err := secretfile.Replace(f.path, path); err != nil && !errors.Is(err, fs.ErrNotExist) {
		f.stuck = fmt.Errorf("the working key is in %s; move it onto the credential file: %w", path, err)
		return
	}
	for _, other := range others {
		_ = os.Remove(other) // a credential has one successor, so these keys are of no use
	}
}

func (f *credentialFile) renew(ctx context.Context, device *client.Client, offer *protocol.Renewal, embeddings [][]float32) error {
	ctx, cancel := context.WithTimeout(ctx, renewalTime)
	defer cancel()
	var path string
	next, err := device.Renew(ctx, f.Credential, client.Renewal{Offer: offer, Embeddings: embeddings, Save: func(next *client.Credential) error {
		path = f.pendingPrefix() + next.ID()[:8] + pendingSuffix
		return secretfile.Create(path, next.Bytes())
	}})
	if err == nil {
		f.promote(path, next)
	}
	if client.CodeOf(err) != "" && !errors.Is(err, client.ErrUnconfirmed) {
		_ = os.Remove(path) // refused, so the keys are of no use
	}
	return err
}
