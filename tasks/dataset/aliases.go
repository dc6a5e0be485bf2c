package dataset

import (
	"encoding/json"
	"errors"
	"io"
	"os"
	"path/filepath"
	"slices"

	"fano/internal/usage"
)

// aliasFile comes with the release of 2WikiMultiHopQA whose records have an "answer_id".
// That release's script takes each alias and demonym for a right answer.
const aliasFile = "id_aliases.json"

// readAliases returns the other names of each Wikidata id, from the file beside a dataset.
func readAliases(dataset string) (map[string][]string, error) {
	path := filepath.Join(filepath.Dir(dataset), aliasFile)
	file, err := os.Open(path)
	if err != nil {
		return nil, usage.Errorf("%s is 2WikiMultiHopQA with ids, whose script counts the aliases of each answer; put that release's %s beside it (%w)", dataset, aliasFile, err)
	}
	defer file.Close()
	aliases := map[string][]string{}
	decoder := json.NewDecoder(file)
	for {
		var entity struct {
			ID       string   `json:"Q_id"`
			Aliases  []string `json:"aliases"`
			Demonyms []string `json:"demonyms"`
		}
		err := decoder.Decode(&entity)
		if errors.Is(err, io.EOF) && len(aliases) > 0 {
			return aliases, nil
		}
		if err != nil || entity.ID == "" {
			return nil, usage.Errorf(`%s is not a line of "Q_id", "aliases" and "demonyms" for each entity; copy it again`, path)
		}
		aliases[entity.ID] = slices.Concat(entity.Aliases, entity.Demonyms)
	}
}
