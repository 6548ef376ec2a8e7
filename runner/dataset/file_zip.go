package dataset

import (
	"archive/zip"
	"context"
	"io"
	"path"
	"slices"
	"strings"

	"tracker/runner/support/mistake"
)

// recogniseArchive tells apart the formats that are zip files.
func (f *file) recogniseArchive(content io.Reader) (err error) {
	if err := f.holdWhole(content); err != nil {
		return err
	}
	if f.archive, err = zip.NewReader(f.whole, f.whole.Size()); err != nil {
		return damaged(f.name, err)
	}
	has := func(pattern string) bool {
		return slices.ContainsFunc(f.archive.File, func(member *zip.File) bool {
			matches, _ := path.Match(pattern, member.Name)
			return matches
		})
	}
	switch {
	case has("xl/workbook.xml"):
		f.format = Table
		f.openTable = openWorkbook
	case has("xl/workbook.bin"), has("mimetype"), has("Index/Document.iwa"):
		return mistake.Errorf("%s: this is a spreadsheet's own format; save the sheet as .xlsx or CSV", f.name)
	case has("*.npy"):
		f.format = NumPy
	default:
		f.format = zipped
	}
	return nil
}

// enterZip makes the file the one data file that it holds.
func (f *file) enterZip(ctx context.Context) error {
	members := dataMembers(f.archive)
	var names []string
	for _, member := range members {
		names = append(names, tidy(member.Name))
	}
	switch {
	case len(members) == 0:
		return mistake.Errorf("%s: the zip holds no data file", f.name)
	case len(members) > 1:
		return mistake.Errorf("%s: the zip holds %s that could be the data (%s); unzip it, and name one of them",
			f.name, count(len(names), "file"), list(names))
	case members[0].Flags&1 != 0:
		return mistake.Errorf("%s: the zip has a password; unzip it first", f.name)
	}
	// The library stops a member at its stated size.
	if err := f.checkUnpacked(float64(members[0].UncompressedSize64)); err != nil {
		return err
	}
	content, err := members[0].Open()
	if err != nil {
		return mistake.Errorf("%s: cannot unpack %s (%v); unzip it first", f.name, names[0], err)
	}
	f.name += "/" + names[0]
	f.whole = nil
	f.archive = nil
	if err := f.recognise(ctx, content); err != nil || f.format != zipped {
		return err
	}
	return mistake.Errorf("%s: this is a zip within a zip; unzip it first", f.name)
}

// dataEndings are in order of promise: a .txt beside a .csv is its description.
var dataEndings = [][]string{
	{"csv", "tsv", "data", "arff", "parquet", "xlsx", "npz", "libsvm", "svm", "svmlight"},
	{"txt", "dat"},
}

// dataMembers returns the members that could be the data.
func dataMembers(archive *zip.Reader) []*zip.File {
	members := slices.DeleteFunc(slices.Clone(archive.File), func(member *zip.File) bool {
		name := strings.ToLower(path.Base(member.Name))
		return member.FileInfo().IsDir() || strings.HasPrefix(member.Name, "__MACOSX/") ||
			strings.HasPrefix(name, ".") || strings.HasPrefix(name, "readme") || strings.HasPrefix(name, "licen")
	})
	for _, promising := range dataEndings {
		found := slices.DeleteFunc(slices.Clone(members), func(member *zip.File) bool {
			return !slices.ContainsFunc(endings(member.Name), func(ending string) bool {
				return slices.Contains(promising, ending)
			})
		})
		if len(found) > 0 {
			return found
		}
	}
	return members
}
