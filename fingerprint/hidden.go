package fingerprint

// hidden keeps a value out of logs. fmt calls no Format method on another struct's unexported field,
// and may follow one pointer from there, but never two.
type hidden[T any] struct{ value **T }

func hide[T any](value *T) hidden[T] { return hidden[T]{&value} }

// reveal gives an empty value for a zero Print or Model.
func (h hidden[T]) reveal() *T {
	if h.value == nil {
		return new(T)
	}
	return *h.value
}
