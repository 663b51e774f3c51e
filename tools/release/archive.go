package main

import (
	"archive/tar"
	"archive/zip"
	"compress/gzip"
	"errors"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"time"
)

// An entry has no owner, and its time and mode are fixed, so that equal files give equal archives.
type entry struct {
	name    string
	mode    fs.FileMode
	content []byte
}

var entryTime = time.Date(2000, time.January, 1, 0, 0, 0, 0, time.UTC)

type archiver func(io.Writer, []entry) error

// pack writes an archive that unpacks to one folder, named as dir is.
func pack(dir, out string, write archiver) error {
	var entries []entry
	files := os.DirFS(dir)
	err := fs.WalkDir(files, ".", func(name string, found fs.DirEntry, err error) error {
		if err != nil || found.IsDir() {
			return err
		}
		e := entry{name: path.Join(filepath.Base(dir), name), mode: 0o644}
		if name == "faceveil" || name == "faceveil.exe" {
			e.mode = 0o755
		}
		e.content, err = fs.ReadFile(files, name)
		entries = append(entries, e)
		return err
	})
	if err != nil {
		return err
	}
	file, err := os.Create(out)
	if err != nil {
		return err
	}
	return errors.Join(write(file, entries), file.Close())
}

func writeTarball(w io.Writer, entries []entry) error {
	compressed := gzip.NewWriter(w)
	archive := tar.NewWriter(compressed)
	for _, e := range entries {
		header := tar.Header{Name: e.name, Mode: int64(e.mode), Size: int64(len(e.content)), ModTime: entryTime}
		if err := archive.WriteHeader(&header); err != nil {
			return err
		}
		if _, err := archive.Write(e.content); err != nil {
			return err
		}
	}
	return errors.Join(archive.Close(), compressed.Close())
}

func writeZip(w io.Writer, entries []entry) error {
	archive := zip.NewWriter(w)
	for _, e := range entries {
		header := zip.FileHeader{Name: e.name, Method: zip.Deflate, Modified: entryTime}
		header.SetMode(e.mode)
		file, err := archive.CreateHeader(&header)
		if err != nil {
			return err
		}
		if _, err := file.Write(e.content); err != nil {
			return err
		}
	}
	return archive.Close()
}
