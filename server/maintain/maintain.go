// Package maintain runs the operations that take many batches: reseal, export, import and restore.
// Each works alike on a database that is opened directly and through a server's admin routes.
package maintain

import (
	"context"
	"fmt"
	"strings"

	"github.com/faceveil/faceveil/protocol"
)

// Records is a *server.Records or a *client.Admin.
type Records interface {
	Secrets(context.Context) (protocol.SecretList, error)
	Reseal(context.Context, protocol.BatchRequest) (protocol.ResealResponse, error)
	Export(context.Context, protocol.BatchRequest) (protocol.ExportResponse, error)
	Import(context.Context, protocol.ImportRequest) (protocol.ImportResponse, error)
}

// Job says what to work on, and how.
type Job struct {
	Records Records
	// Batch is the number of rows in one call.
	Batch int
	// Progress, if set, hears how many rows are done.
	Progress func(rows int)
}

func (j Job) report(rows int) {
	if j.Progress != nil {
		j.Progress(rows)
	}
}

// Reseal moves every record to the first secret, and returns how many it moved.
// It fails if any is left under another secret, since dropping that secret would then be a mistake.
func (j Job) Reseal(ctx context.Context) (int, error) {
	resealed := 0
	var unreadable []string
	for request := (protocol.BatchRequest{Limit: j.Batch}); ; {
		reply, err := j.Records.Reseal(ctx, request)
		if err != nil {
			return resealed, err
		}
		resealed, unreadable = resealed+reply.Resealed, append(unreadable, reply.Unreadable...)
		j.report(resealed)
		if request.After = reply.Next; reply.Next == "" {
			break
		}
	}
	if len(unreadable) > 0 {
		return resealed, fmt.Errorf("%d records do not open, because they are damaged or their secret is not in the list; the first are %s",
			len(unreadable), strings.Join(unreadable[:min(10, len(unreadable))], ", "))
	}
	list, err := j.Records.Secrets(ctx)
	for _, secret := range list.Secrets {
		if !secret.Writes && secret.Records > 0 {
			return resealed, fmt.Errorf("%d records came under secret %s meanwhile: give every node the same first secret, then reseal again", secret.Records, secret.ID)
		}
	}
	return resealed, err
}
