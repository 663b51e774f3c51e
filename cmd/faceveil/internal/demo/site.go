package demo

import (
	"bytes"
	"cmp"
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
	"regexp"
	"runtime"
	"runtime/debug"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"
)

// embedded holds the site if `npm run build` ran before `go build`, and otherwise only a placeholder.
//
//go:embed all:site
var embedded embed.FS

const indexPath = "demo/index.html"

// Site maps a path to its file, which is read when it is first asked for.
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
	content []byte
	etag    string
}

func loadFile(files fs.FS, name string) (*file, error) {
	content, err := fs.ReadFile(files, name)
	if err != nil {
		return nil, err
	}
	hash := sha256.Sum256(content)
	return &file{content, fmt.Sprintf(`"%x"`, hash[:8])}, nil
}

func (s Site) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	name := strings.TrimPrefix(r.URL.Path, "/")
	if name == "" {
		name = indexPath
	}
	if s[name] == nil {
		http.NotFound(w, r)
		return
	}
	smallest, encoding := s.smallestCopy(name, r)
	f, err := s[smallest]()
	if err != nil {
		http.Error(w, err.Error(), http.StatusInternalServerError)
		return
	}
	header := w.Header()
	header.Set("Vary", "Accept-Encoding")
	header.Set("Cache-Control", "no-cache")
	if namedByContent.MatchString(name) || r.URL.Query().Has("v") {
		header.Set("Cache-Control", "max-age=31536000, immutable")
	}
	header.Set("Content-Type", cmp.Or(mime.TypeByExtension(path.Ext(name)), "application/octet-stream"))
	if encoding != "" {
		header.Set("Content-Encoding", encoding)
	}
	header.Set("ETag", f.etag)
	http.ServeContent(w, r, name, time.Time{}, bytes.NewReader(f.content))
}

// namedByContent matches the files whose names change with their content. A wasm module's query does so instead.
var namedByContent = regexp.MustCompile(`^demo/chunks/|^faceveil/camera-|\.bin$`)

// smallestCopy picks among the file and the compressed copies that the build put beside it.
func (s Site) smallestCopy(name string, r *http.Request) (smallest, encoding string) {
	for _, c := range []struct{ encoding, suffix string }{{"br", ".br"}, {"gzip", ".gz"}} {
		if s[name+c.suffix] != nil && accepts(r, c.encoding) {
			return name + c.suffix, c.encoding
		}
	}
	return name, ""
}

func accepts(r *http.Request, encoding string) bool {
	for offer := range strings.SplitSeq(r.Header.Get("Accept-Encoding"), ",") {
		if name, parameters, err := mime.ParseMediaType(offer); err == nil && name == encoding {
			quality, _ := strconv.ParseFloat(cmp.Or(parameters["q"], "1"), 64) // zero if it is no number
			return quality > 0
		}
	}
	return false
}
