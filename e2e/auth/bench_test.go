package auth_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

// BenchmarkPlugin times whole requests over loopback, with Better Auth on a SQLite file.
func BenchmarkPlugin(b *testing.B) {
	a := startApp(b, object{})
	u := a.newUser(b)
	f := u.enroll(0)
	b.Run("sign-in", func(b *testing.B) {
		for b.Loop() {
			a.signInByFace(b, f)
		}
	})
	byFace := a.signInByFace(b, f)
	a.ageSessions(b, u, time.Hour) // a new session is spared the check of its device
	for name, session := range map[string]*browser{"face": byFace, "password": u.browser} {
		b.Run("session/"+name, func(b *testing.B) {
			for b.Loop() {
				require.Equal(b, u.id, session.who())
			}
		})
	}
}
