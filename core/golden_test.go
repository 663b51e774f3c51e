package core_test

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/faceveil/faceveil/core"
	"github.com/faceveil/faceveil/internal/pipeline"
)

type goldenVector struct {
	Key        string      `json:"key"`
	Profile    string      `json:"profile"`
	Embeddings [][]float32 `json:"embeddings,omitempty"`
	Rows       int         `json:"rows,omitempty"`
	Scale      float64     `json:"scale,omitempty"`
	SHA256     string      `json:"sha256,omitempty"`
	Template   string      `json:"template,omitempty"`
	Error      string      `json:"error,omitempty"`
}

func (v goldenVector) embeddings(dim int) [][]float32 {
	rows := v.Embeddings
	for r := range v.Rows {
		row := make([]float32, dim)
		for j := range row {
			row[j] = float32(float64(((j+1)*(j+1)*31+7919*r)%2003-1001) / 1001 * v.Scale)
		}
		rows = append(rows, row)
	}
	return rows
}

// The vectors are part of the stored format: add to them, but never change one.
func TestGoldenVectors(t *testing.T) {
	file, err := os.ReadFile("testdata/vectors.json")
	require.NoError(t, err)
	var vectors []goldenVector
	require.NoError(t, json.Unmarshal(file, &vectors))
	require.NotEmpty(t, vectors)
	t.Log("kernel:", core.Kernel())

	for i, vector := range vectors {
		t.Run(fmt.Sprint(i, " ", vector.Profile), func(t *testing.T) {
			raw, err := hex.DecodeString(vector.Key)
			require.NoError(t, err)
			key, err := core.NewKey(raw)
			require.NoError(t, err)
			profile, err := core.ParseProfile(vector.Profile)
			require.NoError(t, err)
			p, err := core.NewProtector(key, profile)
			require.NoError(t, err)

			embeddings := vector.embeddings(profile.Dim)
			template, err := p.Enroll(embeddings)
			if vector.Error != "" {
				require.ErrorContains(t, err, vector.Error)
				return
			}
			require.NoError(t, err)
			text := textOf(t, template)
			require.Equal(t, vector.SHA256, fmt.Sprintf("%x", sha256.Sum256([]byte(text))))
			require.Equal(t, referenceTemplate(raw, vector.Profile, embeddings), text)
			if vector.Template != "" {
				require.Equal(t, vector.Template, text)
			}
		})
	}
}

func TestRandomSettingsAgreeWithTheReference(t *testing.T) {
	rng := rand.New(rand.NewPCG(3, 4))
	from := func(least, most int) int { return least + rng.IntN(most-least+1) }
	for i := range 280 {
		dim, proj := from(2, 1<<from(1, 10)), []string{"hadamard", "gaussian"}[i/7%2]
		scheme := []string{
			fmt.Sprintf("sign:k=%d,proj=%s", from(1, 9000), proj),
			fmt.Sprintf("cosine:k=%d,d=%d,m=%d,proj=%s", from(12, 9000), from(1, 12), from(2, 1<<from(1, 12)), proj),
			fmt.Sprintf("euclidean:k=%d,c=%.3f,m=%d,norm=%t,proj=%s", from(1, 2000), 0.2+3*rng.Float64(), from(2, 20), i%3 == 0, proj),
			fmt.Sprintf("grp:l=%d,q=%d,proj=%s", from(1, 600), from(2, 20), proj),
			fmt.Sprintf("urp:l=%d,w=%d,p=%d", from(1, 600), from(2, min(dim, 40)), from(1, 6)),
			fmt.Sprintf("biohash:k=%d,proj=%s", from(1, min(dim, 150)), proj),
			fmt.Sprintf("abh:s=%d,u=%d,b=%d,t=1,proj=%s", from(1, 30), from(2, 70), from(1, 4), proj),
		}[i%7]
		embeddings := make([][]float32, from(1, 3))
		for r := range embeddings {
			for range dim {
				// Whole numbers make ties and zeros common.
				embeddings[r] = append(embeddings[r], float32(math.Round(rng.NormFloat64()*float64(1+i%3))))
			}
			embeddings[r][0] = float32(1 + r)
		}
		p := protectorOf(t, i, scheme, dim)
		template, err := p.Enroll(embeddings)
		require.NoError(t, err, scheme)
		require.Equal(t, referenceTemplate(keyNumber(t, i).Bytes(), p.Profile().String(), embeddings), textOf(t, template))
	}
}

// Whoever has the key can aim an embedding at one projection, which then wraps, as it never does by chance.
func TestProjectionsThatWrapMatchTheReference(t *testing.T) {
	for _, dim := range []int{128, 512, 4096} {
		p, key := protectorOf(t, 1, "sign", dim), keyNumber(t, 1).Bytes()
		profile := p.Profile().String()
		spec, err := pipeline.ParseSpec(p.Profile().Scheme.String())
		require.NoError(t, err)
		inspector := pipeline.Inspect(pipeline.New(spec, dim, profile, key, key))
		project := func(embedding []float32) []float32 {
			projections, err := inspector.Projections(embedding)
			require.NoError(t, err)
			return projections
		}
		var aimed [3][]float32 // at each of the blocks that share a word in the plain kernels
		for j := range dim {
			axis := make([]float32, dim)
			axis[j] = 1
			for n, weight := range project(axis)[:len(aimed)] {
				aimed[n] = append(aimed[n], weight)
			}
		}
		for _, embedding := range aimed {
			r, rows := newReference(key, profile, dim), [][]float32{embedding}
			x := r.enrol(rows)
			require.Greater(t, math.Sqrt(inner(x, x))*pipeline.Unit, float64(math.MaxInt16))
			var got []int
			for _, projection := range project(embedding) {
				got = append(got, int(projection*pipeline.Unit))
			}
			q, _ := scale(x)
			require.Equal(t, r.hadamard(q, len(got)), got, profile)
			require.Equal(t, referenceTemplate(key, profile, rows), textOf(t, protect(t, p, embedding)), profile)
		}
	}
}
