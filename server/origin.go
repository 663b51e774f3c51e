package server

import (
	"errors"
	"slices"

	"github.com/faceveil/faceveil/internal/weborigin"
	"github.com/faceveil/faceveil/protocol"
)

func parseOrigins(list []string) ([]string, error) {
	if len(list) == 0 {
		return nil, errors.New("no origin is configured: name the site that users sign in to")
	}
	var origins []string
	for _, text := range list {
		origin, err := weborigin.Parse(text)
		if err != nil {
			return nil, err
		}
		if !slices.Contains(origins, origin) {
			origins = append(origins, origin)
		}
	}
	return origins, nil
}

// checkOrigin refuses an origin that is no longer allowed, or that is not the one a browser says it is on.
// Devices other than browsers send no header; their signature still covers the origin.
func (s *Server) checkOrigin(origin, header string) error {
	if !slices.Contains(s.origins, origin) {
		return refuse(protocol.CodeWrongOrigin, "this server does not allow the origin of this grant or credential")
	}
	if header != "" && header != origin {
		return refuse(protocol.CodeWrongOrigin, "this grant or credential belongs to another origin")
	}
	return nil
}
