package store

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	ollamamodel "github.com/ollama/ollama/types/model"

	"fano/engine/internal/chattemplate"
	"fano/internal/usage"
	"fano/internal/wholefile"
)

// A folder to carry holds, for each model, NAME.gguf and NAME.fano.json. There is
// no index, so folders can be merged, and models removed, by hand.
const (
	manifestSuffix  = ".fano.json"
	manifestFormat  = 1
	largestManifest = 4 << 20
)

type manifest struct {
	Format int `json:"format"`
	// Checksum covers Model: a damaged template would spoil scores as surely as damaged weights.
	Checksum string `json:"checksum"`
	Model    Parcel `json:"model"`
}

func (p Parcel) checksum() string {
	text, _ := json.Marshal(p) // it holds only what JSON gave
	return fmt.Sprintf("%x", sha256.Sum256(text))
}

// PrepareFolder makes sure that Export can write to dir, before any slow work.
func PrepareFolder(dir string) error {
	if !writable(dir) {
		return usage.Errorf("%s is not a folder that can be written; give --out another", dir)
	}
	return nil
}

// Write puts a parcel into dir, for ReadParcels.
func Write(ctx context.Context, p Parcel, dir string, progress Progress) error {
	stem := PlainName(strings.ReplaceAll(p.Name, ":", "_")) // m:q8_0 and m-q8_0 can be two models
	path := filepath.Join(dir, stem+manifestSuffix)
	earlier, _ := readManifest(path)
	if earlier.Name != "" && !strings.EqualFold(earlier.Name, p.Name) {
		return usage.Errorf("%s holds %s, whose files are named like those of %s; give --out another folder", dir, earlier.Name, p.Name)
	}
	p.Files = slices.Clone(p.Files)
	for i := range p.Files {
		file := &p.Files[i]
		file.Name = stem + ".gguf"
		if i > 0 {
			file.Name = fmt.Sprintf("%s.%d.gguf", stem, i+1)
		}
		target := filepath.Join(dir, file.Name)
		if sum, _ := CopyAndHash(ctx, nil, target, "checking "+file.Name, progress); sum == file.SHA256 {
			continue
		}
		if Exists(target) && !Exists(path) {
			return cmp.Or(ctx.Err(), usage.Errorf("%s is another file, which fano did not write; move it, or give --out another folder", target))
		}
		err := writeWhole(target, func(w io.Writer) error {
			sum, err := CopyAndHash(ctx, w, file.Path, "writing "+file.Name, progress)
			if err == nil && sum != file.SHA256 {
				err = fmt.Errorf("%s fails its checksum; remove %s with \"ollama rm\" and pull it again", file.Path, p.Name)
			}
			return err
		})
		if err != nil {
			return err
		}
	}
	return writeWhole(path, func(w io.Writer) error {
		encoder := json.NewEncoder(w)
		encoder.SetIndent("", "  ")
		encoder.SetEscapeHTML(false)
		return encoder.Encode(manifest{manifestFormat, p.checksum(), p})
	})
}

// writeWhole has a draft that can be seen, since one that a kill leaves may be large.
func writeWhole(path string, write func(io.Writer) error) error {
	return wholefile.WriteVia(path+".partial", path, write)
}

func readManifest(path string) (Parcel, error) {
	if err := CheckReadable(path); err != nil {
		return Parcel{}, err
	}
	var m manifest
	damaged := usage.Errorf("%s was damaged or changed; copy it again, or write it anew with \"fano models pull --out\"", path)
	if FileSize(path) > largestManifest {
		return Parcel{}, damaged
	}
	text, err := os.ReadFile(path)
	if err == nil {
		err = json.Unmarshal(text, &m)
	}
	if m.Format > manifestFormat {
		return Parcel{}, usage.Errorf("%s was written by a newer fano; carry that one in too", path)
	}
	parcel := m.Model
	for i, file := range parcel.Files {
		if !filepath.IsLocal(file.Name) || strings.ContainsAny(file.Name, `/\`) {
			return Parcel{}, usage.Errorf("%s names the file %q, which is not in its folder; write it anew with \"fano models pull --out\"", path, file.Name)
		}
		if !ValidSHA256.MatchString(file.SHA256) {
			return Parcel{}, damaged
		}
		parcel.Files[i].Path = filepath.Join(filepath.Dir(path), file.Name)
	}
	if err != nil || m.Checksum != parcel.checksum() || len(parcel.Files) == 0 || !ollamamodel.ParseName(parcel.Name).IsValid() {
		return Parcel{}, damaged
	}
	return parcel, nil
}

// ReadOptions adjust ReadParcels.
type ReadOptions struct {
	// Name replaces the name of a single model, and Template the chat template of all.
	Name, Template string
	Progress       Progress
}

// ReadParcels reads GGUF files and folders of them, and verifies them all. It
// contacts no server.
func ReadParcels(ctx context.Context, paths []string, options ReadOptions) ([]Parcel, error) {
	if err := chattemplate.Check(options.Template); err != nil {
		return nil, err
	}
	if options.Name != "" && PlainName(options.Name) != options.Name {
		return nil, usage.Errorf("%q is no model name; use up to %d ASCII letters, digits, dots, dashes and underscores", options.Name, longestName)
	}
	var parcels []Parcel
	for _, path := range paths {
		found, err := parcelsAt(expandHome(path), options.Template)
		if err != nil {
			return nil, err
		}
		for _, parcel := range found { // *.gguf names each part of a split model
			if !slices.ContainsFunc(parcels, func(p Parcel) bool { return p.has(parcel.Files[0].Path) }) {
				parcels = append(parcels, parcel)
			}
		}
	}
	if options.Name != "" && len(parcels) != 1 {
		return nil, usage.Errorf("--name is for one model, and there are %d; import them one by one", len(parcels))
	}
	for i := range parcels {
		p := &parcels[i]
		if options.Name != "" {
			p.Name = options.Name
			p.Tag = ""
		}
		if options.Template != "" {
			if err := p.nameTemplate(options.Template); err != nil {
				return nil, err
			}
		}
		if at := slices.IndexFunc(parcels[:i], func(q Parcel) bool { return strings.EqualFold(q.Name, p.Name) }); at >= 0 {
			return nil, usage.Errorf("%s and %s would both be called %s; import one of them with --name", parcels[at].Files[0].Path, p.Files[0].Path, p.Name)
		}
	}
	for _, p := range parcels {
		if err := Verify(ctx, p, options.Progress); err != nil {
			return nil, err
		}
	}
	return parcels, nil
}

func parcelsAt(path, template string) ([]Parcel, error) {
	if info, err := os.Stat(path); err != nil || !info.IsDir() {
		parcel, err := parcelAt(path, template)
		return []Parcel{parcel}, err
	}
	entries, err := os.ReadDir(path)
	if err != nil {
		return nil, usage.Errorf("%s may not be read; check its permissions", path)
	}
	var parcels []Parcel
	var loose []string
	for _, entry := range entries {
		switch file := filepath.Join(path, entry.Name()); {
		case strings.HasPrefix(entry.Name(), "."): // macOS leaves ._NAME beside each file on a drive
		case strings.HasSuffix(file, manifestSuffix):
			parcel, err := parcelAt(file, template)
			if err != nil {
				return nil, err
			}
			parcels = append(parcels, parcel)
		case isGGUFPath(file):
			loose = append(loose, file)
		}
	}
	for _, file := range loose {
		if slices.ContainsFunc(parcels, func(p Parcel) bool { return p.has(file) }) {
			continue
		}
		if parcel, err := parcelAt(file, template); err == nil {
			parcels = append(parcels, parcel)
		} else if !errors.Is(err, errCompanion) {
			return nil, err
		}
	}
	if len(parcels) == 0 {
		return nil, usage.Errorf("%s holds no GGUF model; name the folder that the .gguf files are in, or fill one with \"fano models pull --out\"", path)
	}
	return parcels, nil
}

// parcelAt reads a manifest, or a GGUF file with the manifest that lies beside it.
func parcelAt(path, template string) (Parcel, error) {
	stem := path
	if isGGUFPath(path) {
		stem = strings.TrimSuffix(path, filepath.Ext(path))
	}
	if Exists(stem + manifestSuffix) {
		path = stem + manifestSuffix
	} else if !strings.HasSuffix(path, manifestSuffix) {
		return FileParcel(ModelNameOf(path), path, template)
	}
	parcel, err := readManifest(path)
	for _, file := range parcel.Files {
		if err == nil && !Exists(file.Path) {
			err = usage.Errorf("%s, which belongs to %s, is missing; copy it again", file.Path, parcel.Name)
		} else if err == nil {
			_, err = ReadGGUF(file.Path)
		}
	}
	return parcel, err
}
