package fingerprint

import (
	"fmt"
	"math"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// mindtctMinutiae take all of its 32 directions in turn, in our conventions.
func mindtctMinutiae() []Minutia {
	minutiae := touch(5, 1)
	for i := range minutiae {
		minutiae[i].Degrees = math.Mod(450-math.Round(float64(i%32)*11.25), 360)
	}
	return minutiae
}

// mindtctRows follows lfs2nist_minutia_XYT and lfs2m1_minutia_XYT in NBIS.
func mindtctRows(m1 bool) string {
	const height = 600
	var text strings.Builder
	for i, m := range mindtctMinutiae() {
		if m1 {
			fmt.Fprintln(&text, m.X, m.Y, int(m.Degrees)/2, 2*i%100)
		} else {
			fmt.Fprintln(&text, m.X, height-m.Y, (int(m.Degrees)+180)%360, 2*i%100)
		}
	}
	return text.String()
}

func TestReadXYT(t *testing.T) {
	want := []*Print{mustPrint(t, mindtctMinutiae())}
	var converted strings.Builder
	for _, m := range mindtctMinutiae() {
		fmt.Fprintln(&converted, m.X, m.Y, m.Degrees, 50)
	}
	for name, text := range map[string]string{
		"as written":      mindtctRows(false),
		"negative angles": strings.ReplaceAll(mindtctRows(false), " 225 ", " -135 "),
		"as CSV":          strings.NewReplacer(" ", ",", "\n", "\r\n").Replace(mindtctRows(false)),
		"converted":       "x y_down degrees quality\n" + converted.String(),
		"with types":      strings.ReplaceAll(converted.String(), " 50\n", " 1\n"),
	} {
		assert.Equal(t, want, mustRead(t, []byte(text)), name)
	}
	inSteps := mapped(mindtctMinutiae(), func(m Minutia) Minutia { return Minutia{m.X, m.Y, 2 * math.Floor(m.Degrees/2)} })
	assert.Equal(t, []*Print{mustPrint(t, inSteps)}, mustRead(t, []byte(mindtctRows(true))))
}

func TestXYTUnderAHeaderIsRefused(t *testing.T) {
	for _, header := range []string{"x y theta quality", "x y degrees", "x y degrees type", "# x y theta quality", "X Y Angle Q"} {
		for _, m1 := range []bool{false, true} {
			_, err := Read(strings.NewReader(header + "\n" + mindtctRows(m1)))
			require.ErrorIs(t, err, errHeaderOnXYT, header)
		}
	}
	for header, row := range map[string]string{
		"x y theta": "$1 $2 $3", "x,y,theta,type,quality": "$1,$2,$3,1,$4", "x,y,quality,angle": "$1,$2,$4,$3",
	} {
		rows := regexp.MustCompile(`(\S+) (\S+) (\S+) (\S+)`).ReplaceAllString(mindtctRows(false), row)
		_, err := Read(strings.NewReader(header + "\n" + rows))
		require.ErrorIs(t, err, errHeaderOnXYT, header)
	}
	_, err := Read(strings.NewReader("x y t q\n" + mindtctRows(false)))
	require.ErrorContains(t, err, "no angle")
}
