package e2e

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"image"
	"image/draw"
	"image/jpeg"
	"image/png"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/faceveil/faceveil/client"
	"github.com/faceveil/faceveil/core"
	"github.com/faceveil/faceveil/e2e/realdata"
	"github.com/faceveil/faceveil/e2e/servertest"
	"github.com/faceveil/faceveil/e2e/webtest"
	"github.com/faceveil/faceveil/protocol"
	"github.com/faceveil/faceveil/server"
)

func photoTool(tb testing.TB) string { return filepath.Join(webtest.Dist(tb), "bin", "embed.js") }

func nodeCommand(dir string, args ...string) *exec.Cmd {
	cmd := exec.Command("node", args...)
	cmd.Dir = dir
	cmd.Env = append(cmd.Environ(), webtest.Offline)
	return cmd
}

func TestWidgetPhotoToolRefusals(t *testing.T) {
	webtest.NeedWeights(t)
	dir := t.TempDir()
	for _, name := range []string{"blank/ada/1.png", "blank/bo/1.PNG", "blank/.hidden.png", "blank/loose.png", "alone/ada/1.png", "taken/labels.txt"} {
		path := filepath.Join(dir, name)
		require.NoError(t, os.MkdirAll(filepath.Dir(path), 0o755))
		file, err := os.Create(path)
		require.NoError(t, err)
		require.NoError(t, errors.Join(png.Encode(file, image.NewGray(image.Rect(0, 0, 80, 60))), file.Close()))
	}
	require.NoError(t, os.WriteFile(filepath.Join(dir, "blank/bo/notes"), []byte("not a picture"), 0o644))

	require.NoError(t, os.Symlink("..", filepath.Join(dir, "blank/ada/up")))

	for want, args := range map[string][]string{
		`(?s)ada/1.png: no face found\n[^\n]*ada/up: it leads to a folder that is read already\n[^\n]*bo/1.PNG: no face found.*bo/notes: it is not a JPEG.*loose.png: it is in no person's folder.*no photo under blank`: {"blank", "out"},

		"at least two people":         {"alone", "out"},
		"will not be overwritten":     {"blank", "taken"},
		"usage: faceveil-embed":       {"blank"},
		"named no photo":              {"-"},
		"must be sface or face-api":   {"--model", "dlib", "a.jpg"},
		"faces must be one or middle": {"--faces", "all", "a.jpg"},
		"Unknown option":              {"--fast", "a.jpg"},
	} {
		tool := nodeCommand(dir, append([]string{photoTool(t)}, args...)...)
		output, _ := tool.CombinedOutput()
		assert.Equal(t, 2, tool.ProcessState.ExitCode(), args)
		assert.Regexp(t, want, string(output))
	}
	assert.NoFileExists(t, filepath.Join(dir, "out", "embeddings.jsonl"))
}

func TestWidgetToolsWithoutTheWeights(t *testing.T) {
	dir, assetTool := t.TempDir(), filepath.Join(webtest.Dist(t), "bin", "assets.js")
	run := func(args ...string) (string, int) {
		tool := nodeCommand(dir, args...)
		tool.Env = append(tool.Env, "FACEVEIL_MODELS=", "HOME="+dir, "XDG_CACHE_HOME="+dir)
		output, _ := tool.CombinedOutput()
		return string(output), tool.ProcessState.ExitCode()
	}
	for _, args := range [][]string{{photoTool(t), "a.jpg"}, {assetTool, "public"}} {
		output, status := run(args...)
		assert.Equal(t, 2, status, "neither falls back to the older model")
		assert.Regexp(t, `cannot download face_detection_yunet_2023mar.onnx from http.*FACEVEIL_MODELS`, output)
	}
	assert.NoDirExists(t, filepath.Join(dir, "public"))
	output, status := run(assetTool, "--no-weights", "public")
	assert.Zero(t, status, output)
	assert.FileExists(t, filepath.Join(dir, "public", "faceveil.wasm"))
	copies, err := fs.Glob(os.DirFS(filepath.Join(dir, "public")), "*.[bg][rz]")
	require.NoError(t, err)
	assert.Regexp(t, `^camera-\w+.js.br camera-\w+.js.gz faceveil.wasm.br faceveil.wasm.gz onnxruntime-[\d.]+.bin.br$`, strings.Join(copies, " "))
}

type photoLine struct {
	Photo, Model, Error string
	Embedding           []float32
}

// startPhotoTool returns a function that asks the running tool for one photo, and waits for its line.
func startPhotoTool(tb testing.TB, dir string, flags ...string) func(path string) photoLine {
	tool := nodeCommand(dir, append([]string{photoTool(tb), "-"}, flags...)...)
	paths, err := tool.StdinPipe()
	require.NoError(tb, err)
	output, err := tool.StdoutPipe()
	require.NoError(tb, err)
	require.NoError(tb, tool.Start())
	tb.Cleanup(func() { _, _ = paths.Close(), tool.Wait() })
	lines := json.NewDecoder(bufio.NewReader(output))
	return func(path string) (line photoLine) {
		_, err := io.WriteString(paths, path+"\r\n\n")
		require.NoError(tb, errors.Join(err, lines.Decode(&line)))
		require.Equal(tb, path, line.Photo)
		return line
	}
}

func sittings(tb testing.TB) string {
	webtest.NeedWeights(tb)
	dir := tb.TempDir()
	webtest.Run(tb, dir, "tar", "xf", realdata.Path(tb, "head-poses.tar"), "--strip-components", "1")
	return dir
}

func still(person int, sitting, pan string) string {
	return fmt.Sprintf("%s-%s_pan%s.jpg", clipPerson(person), sitting, pan)
}

func cosine(t *testing.T, a, b []float32) (dot float32) {
	var units [2][]float32
	for i, row := range [][]float32{a, b} {
		var err error
		units[i], err = core.Average([][]float32{row})
		require.NoError(t, err)
	}
	for i := range a {
		dot += units[0][i] * units[1][i]
	}
	return dot
}

func TestWidgetRealPhotosAsPeopleHaveThem(t *testing.T) {
	t.Parallel()
	dir := sittings(t)
	embed := startPhotoTool(t, dir)
	for person := range clipPeople {
		name := still(person, "a", "+0")
		plain := embed(name)
		require.Equal(t, "sface", plain.Model)
		// The faces are about 130 pixels wide in 384 × 288.
		for variant, filter := range map[string]string{
			"left.jpg": "transpose=2", "right.jpg": "transpose=1", "upside-down.png": "hflip,vflip", "scan.bmp": "scale=1600:-2", "scan.ppm": "null",
			"400-of-1600.jpg": "scale=1180:-2,pad=1600:1200:300:100", "far.jpg": "pad=1600:1200:900:500", "phone.jpg": "scale=4032:-2,transpose=1",
		} {
			webtest.Run(t, dir, "ffmpeg", "-v", "error", "-y", "-i", name, "-vf", filter, "-q:v", "2", variant)
			line := embed(variant)
			require.Empty(t, line.Error, "%s of %s", variant, name)
			assert.Greater(t, cosine(t, plain.Embedding, line.Embedding), float32(0.85), "%s of %s", variant, name)
		}
	}

	older := startPhotoTool(t, dir, "--model", "face-api")
	assert.Greater(t, cosine(t, older(still(clipPeople-1, "a", "+0")).Embedding, older("upside-down.png").Embedding), float32(0.99))

	pair := image.NewRGBA(image.Rect(0, 0, 900, 288))
	for person, x := range []int{0, 330} {
		content, err := os.ReadFile(filepath.Join(dir, still(person, "a", "+0")))
		require.NoError(t, err)
		photo, err := jpeg.Decode(bytes.NewReader(content))
		require.NoError(t, err)
		draw.Draw(pair, photo.Bounds().Add(image.Pt(x, 0)), photo, image.Point{}, draw.Src)
	}
	var file bytes.Buffer
	require.NoError(t, errors.Join(png.Encode(&file, pair), os.WriteFile(filepath.Join(dir, "pair.png"), file.Bytes(), 0o600)))
	assert.Equal(t, photoLine{Photo: "pair.png", Error: "several_faces"}, embed("pair.png"))
	assert.Equal(t, photoLine{Photo: "absent.jpg", Error: "unreadable_photo"}, embed("absent.jpg"))
	middle := startPhotoTool(t, dir, "--faces", "middle")("pair.png")
	assert.Greater(t, cosine(t, middle.Embedding, embed(still(1, "a", "+0")).Embedding), float32(0.85))
}

func TestWidgetRealKioskFromPhotos(t *testing.T) {
	t.Parallel()
	dir := sittings(t)
	s, kiosk := servertest.Start(t, server.Config{Policies: servertest.Builtin(t)}), filepath.Join(dir, "kiosk")
	webtest.Run(t, webtest.Root(t), "go", "build", "-o", kiosk, "./examples/kiosk")
	pipe := func(photos []string, args ...string) (string, error) {
		return pipePhotos(t, dir, photos, kiosk, append([]string{"-server", s.URL, "-keys", "keys"}, args...)...)
	}
	grant, err := s.Admin.Grant(t.Context(), protocol.GrantRequest{User: "ada"})
	require.NoError(t, err)
	output, err := pipe([]string{still(0, "a", "-15"), still(0, "a", "+0"), still(0, "a", "+15")}, "enroll", grant.Grant)
	require.NoError(t, err, output)

	token, err := pipe([]string{still(0, "b", "+0")}, "sign-in", "ada", "nonce")
	require.NoError(t, err, token)
	claims, err := client.NewVerifier(s.URL, servertest.Origin).Verify(t.Context(), token, "nonce")
	require.NoError(t, err)
	assert.Equal(t, "ada", claims.Subject)
	output, _ = pipe([]string{still(1, "b", "+0")}, "sign-in", "ada", "nonce")
	assert.Contains(t, output, "no_match")
	output, _ = pipe([]string{"--model", "face-api", still(0, "b", "+0")}, "sign-in", "ada", "nonce")
	assert.Contains(t, output, "another model")
}

func TestWidgetRealCommandFromPhotos(t *testing.T) {
	t.Parallel()
	dir := sittings(t)
	s, command := servertest.Start(t, server.Config{Policies: servertest.Builtin(t)}), filepath.Join(dir, "faceveil")
	webtest.Run(t, webtest.Root(t), "go", "build", "-o", command, "./cmd/faceveil")
	grant, err := s.Admin.Grant(t.Context(), protocol.GrantRequest{User: "ada"})
	require.NoError(t, err)
	enroll := []string{"enroll", "--server", s.URL, "--grant", grant.Grant, "--credential", "ada.credential", "-"}
	verify := []string{"verify", "--credential", "ada.credential", "--nonce", "n", "-"}
	older := []string{"--model", "face-api", still(0, "a", "+0")}

	output, _ := pipePhotos(t, dir, older, command, append(enroll, "--model", "sface")...)
	assert.Contains(t, output, `"sface" is wanted`)
	output, err = pipePhotos(t, dir, []string{still(0, "a", "+0")}, command, enroll...)
	require.NoError(t, err, output)
	output, _ = pipePhotos(t, dir, older, command, verify...)
	assert.Contains(t, output, `"sface" is wanted`)
	output, err = pipePhotos(t, dir, []string{still(0, "b", "+0")}, command, verify...)
	require.NoError(t, err, output)
	_, err = client.NewVerifier(s.URL, servertest.Origin).Verify(t.Context(), output, "n")
	require.NoError(t, err)
}

// pipePhotos gives a program what faceveil-embed prints, and returns what the program prints.
func pipePhotos(t *testing.T, dir string, photos []string, program string, args ...string) (string, error) {
	cmd := exec.Command(program, args...)
	cmd.Dir, cmd.Stdin = dir, strings.NewReader(webtest.Run(t, dir, "node", append([]string{photoTool(t)}, photos...)...))
	output, err := cmd.CombinedOutput()
	return strings.TrimSpace(string(output)), err
}

func BenchmarkPhotoTool(b *testing.B) {
	dir, name := sittings(b), still(0, "a", "+0")
	webtest.Run(b, dir, "ffmpeg", "-v", "error", "-i", name, "-vf", "scale=4032:-2", "-q:v", "2", "large.jpg")
	b.Run("start", func(b *testing.B) {
		for b.Loop() {
			webtest.Run(b, dir, "node", photoTool(b), name)
		}
	})
	embed := startPhotoTool(b, dir)
	for _, photo := range [][2]string{{"small", name}, {"large", "large.jpg"}} {
		b.Run(photo[0], func(b *testing.B) {
			require.Empty(b, embed(photo[1]).Error)
			for b.Loop() {
				embed(photo[1])
			}
		})
	}
}
