package main

import (
	"encoding/json"
	"fmt"
	"io"
)

// frame is a line of faceveil-embed. A device with a model of its own may give a bare array of numbers.
type frame struct {
	Photo, Model, Message string
	// Without the pointer, the null that stands for NaN would read as zero.
	Embedding []*float32
}

// look refuses all the frames if one is bad, such as one with a second face in it.
func look(camera io.Reader) (model string, embeddings [][]float32, err error) {
	for lines := json.NewDecoder(camera); lines.More(); {
		var line json.RawMessage
		var f frame
		number := len(embeddings) + 1
		switch {
		case lines.Decode(&line) != nil || (json.Unmarshal(line, &f.Embedding) != nil && json.Unmarshal(line, &f) != nil):
			return "", nil, fmt.Errorf("frame %d is neither a line of faceveil-embed nor a JSON array of numbers", number)
		case f.Message != "":
			return "", nil, fmt.Errorf("%q: %s", f.Photo, f.Message)
		case number > 1 && f.Model != model:
			return "", nil, fmt.Errorf("frame %d is from another model than the first", number)
		}
		embedding := make([]float32, len(f.Embedding))
		for i, value := range f.Embedding {
			if value == nil {
				return "", nil, fmt.Errorf("frame %d has no number at index %d", number, i)
			}
			embedding[i] = *value
		}
		model, embeddings = f.Model, append(embeddings, embedding)
	}
	return model, embeddings, nil
}
