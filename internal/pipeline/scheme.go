package pipeline

// schemes lists every scheme, the default first. Each is defined in the file of its name, and needs a row in
// the table of package attack too.
var schemes = [...]scheme{&sign, &cosine, &euclidean, &grp, &urp, &biohash, &abh}

// A scheme is all that sets one transform apart from the others. No method has a default, so a scheme that
// leaves one out does not compile. They are methods, so that the browser module links only those that it calls.
type scheme interface {
	describe() *description
	// resolve sets the parameters whose presets depend on the dimension, and says why they cannot work, if so.
	resolve(s *Spec, dim int) (fault string)
	layout(Spec) Layout
	// draw gives t its projector and then its quantiser. The order of the draws is part of the format.
	draw(t *Transform, random *stream, s Spec)
	// meanScore is [Spec.MeanScore].
	meanScore(s Spec, cosine float64) (score float64, known bool)
}

type description struct {
	name       string
	parameters []parameter // in the order in which they are spelled
	servable   bool
}

func (d *description) describe() *description { return d }

// A parameter is a number or, if it has words, a choice of one of them, which is the first unless it is given.
type parameter struct {
	name                string
	preset, least, most int  // a preset of zero depends on the dimension
	thousandths         bool // the numbers above count those
	words               []string
}

// A quantiser fills symbols, which come zeroed and padded to whole vectors, with numbers that are not negative.
type quantiser interface {
	quantise(symbols, projections []int16, input *fixed) error
}

// Names lists the schemes, the default first.
func Names() []string {
	names := make([]string, len(schemes))
	for i, scheme := range schemes {
		names[i] = scheme.describe().name
	}
	return names
}
