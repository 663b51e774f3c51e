// Package eval measures what a scheme costs in accuracy on your own embeddings, and finds thresholds.
//
// [Run] measures everything that "faceveil eval" prints, and [Calibrate] finds a threshold for a policy.
// Both take groups of people from [Dataset.WithGroups]. [CraftedShare] tries a threshold against a guesser.
// [Plain] and [Protected] give the error rates alone:
//
//	data, err := eval.NewDataset(embeddings, identities)
//	rates, err := eval.Protected(ctx, data, scheme, eval.Options{Keys: 5})
//	fmt.Println(rates.EER, rates.At(1e-4).FNMR)
//
// A pair is genuine if both sides are one person, and an impostor pair otherwise. It matches if its score is at
// least the threshold. FMR is the share of impostor pairs that match, FNMR the share of genuine pairs that do
// not, and EER the rate at which the two are equal. Scores are counted in histograms as they are made, so memory
// does not grow with the number of pairs; only the false matches within groups are kept one by one.
package eval
