package client

import (
	"context"

	"github.com/faceveil/faceveil/protocol"
)

// Dim returns the length of the embeddings that the server takes for a model, or for any if the name is empty.
// It is 0 if the server takes none, or several lengths.
func (c *Client) Dim(ctx context.Context, model string) (dim int, _ error) {
	list, err := call[protocol.ProfileList](ctx, c.Endpoint, "", protocol.PathProfiles, nil)
	for _, offer := range list.Profiles {
		if model != "" && offer.Model != model {
			continue
		}
		if dim != 0 && dim != offer.Dim {
			return 0, nil
		}
		dim = offer.Dim
	}
	return dim, err
}
