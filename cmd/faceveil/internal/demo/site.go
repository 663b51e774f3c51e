package demo

import (
	"bytes"
	"compress/gzip"
	"crypto/sha256"
	"embed"
	"fmt"
	"io/fs"
	"maps"
	"mime"
	"net/http"
	"os"
	"path"
	"path/filepath"
	"runtime"
	"runtime/debug"
	"slices"
	"strings"
	"sync"
	"time"
)

// embedded holds the site if `npm run build` ran before `go build`, and otherwise only a placeholder.
//
//go:embed all:site
var embedded embed.FS

const indexPath = "demo/index.html"

// Site maps a path to its file, which is read and compressed when it is first asked for.
type Site map[string]func() (*file, error)

// LoadSite finds the built site in a folder or, given none, inside this binary.
func LoadSite(folder string) (Site, error) {
	files, err := fs.Sub(embedded, "site")
	if err != nil {
		return nil, err
	}
	missing := "this binary was built without the demo's web assets"
	if folder != "" {
		files, missing = os.DirFS(folder), folder+" does not hold the demo's web assets"
	}
	if _, err := fs.Stat(files, indexPath); err != nil {
		return nil, fmt.Errorf("%s\nhint: build them (this needs Node) with\n  %s\nand add --demo-assets faceveil-demo", missing, buildCommand())
	}
	s := Site{}
	for _, root := range []string{"demo", "faceveil"} {
		err := fs.WalkDir(files, root, func(name string, entry fs.DirEntry, err error) error {
			if err == nil && !entry.IsDir() {
				s[name] = sync.OnceValues(func() (*file, error) { return loadFile(files, name) })
			}
			return err
		})
		if err != nil {
			return nil, err
		}
	}
	return s, nil
}

// HasDefaultModel reports whether the build got the weights of the default face model.
func (s Site) HasDefaultModel() bool {
	return slices.ContainsFunc(slices.Collect(maps.Keys(s)), func(name string) bool { return strings.HasPrefix(name, "faceveil/sface-") })
}

// buildCommand names a way to run wasmbuild that matches this binary, and works in the current folder.
func buildCommand() string {
	_, thisFile, _, _ := runtime.Caller(0)
	source := filepath.Join(filepath.Dir(thisFile), "../../../..")
	out, _ := filepath.Abs("faceveil-demo")
	if _, err := os.Stat(thisFile); err == nil {
		return fmt.Sprintf("go -C %q run ./cmd/wasmbuild -o %q demo", source, out)
	}
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Sum != "" {
		return "go run github.com/faceveil/faceveil/cmd/wasmbuild@" + info.Main.Version + " -o faceveil-demo demo"
	}
	return "wasmbuild -o faceveil-demo demo"
}

type file struct {
	plain   []byte
	gzipped []byte // nil if that would save little
	hash    [sha256.Size]byte
}

func loadFile(files fs.FS, name string) (*file, error) {
	plain, err := fs.ReadFile(files, name)
	if err != nil {
		return nil, err
	}
	var gzipped bytes.Buffer
	w, _ := gzip.NewWriterLevel(&gzipped, gzip.BestCompression) // the level is valid, and a Buffer never fails
	_, _ = w.Write(plain)
	_ = w.Close()
	f := &file{plain: plain, hash: sha256.Sum256(plain)}
	if gzipped.Len() < len(plain)*9/10 {
		f.gzipped = gzipped.Bytes()
	}
	return f, nil
}

func (s Site) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	name := strings.TrimPrefix(r.URL.Path, "/")
	if name == "" {
		name = indexPath
	}
	load, ok := s[name]
	if !ok {
		http.NotFound(w, r)
		return
	}
	f, err := load()
	if err != nil {
		http.Error(w, err.Error(), http.StatusInternalServerError)
		return
	}
	header := w.Header()
	header.Set("Vary", "Accept-Encoding")
	header.Set("Cache-Control", "no-cache")
	// These URLs change with their content: a chunk's and the face model's by name, a wasm module's by its query.
	if strings.HasPrefix(name, "demo/chunks/") || path.Ext(name) == ".bin" || r.URL.Query().Has("v") {
		header.Set("Cache-Control", "max-age=31536000, immutable")
	}
	header.Set("Content-Type", "application/octet-stream")
	if known := mime.TypeByExtension(path.Ext(name)); known != "" {
		header.Set("Content-Type", known)
	}
	content := f.plain
	if f.gzipped != nil && strings.Contains(r.Header.Get("Accept-Encoding"), "gzip") {
		content = f.gzipped
		header.Set("Content-Encoding", "gzip")
	}
	header.Set("ETag", fmt.Sprintf(`"%x-%d"`, f.hash[:8], len(content)))
	http.ServeContent(w, r, name, time.Time{}, bytes.NewReader(content))
}
