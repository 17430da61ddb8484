#!/usr/bin/env bash
# Fits the files in ssud_core/data. Usage: benchmarks/fit_shipped.sh TREEBANKS [NAME...]
set -euo pipefail
treebanks=$1
fit=$1/fit
shift
parts=$(mktemp -d)
trap 'rm -r "$parts"' EXIT
python -m benchmarks.splits "$treebanks" "$parts"
train=$fit/en_ewt-ud-train.conllu.gz
dev=("$fit"/{de_gsd,en_ewt,fr_gsd,ja_gsd,tr_boun}-ud-dev.conllu.gz)
beyond_ewt=("$parts"/en_{talk,constructions}.conllu)
ewt="UD English-EWT train"
beyond="adults' talk in English-CHILDES, and model-labelled textbook sentences"
five="the dev sets of UD English-EWT, German-GSD, French-GSD, Japanese-GSD and Turkish-BOUN"

for name in "${@:-all}"; do
  one() {  # kind, model, credit, files
    [[ $name == all || $name == "$1-$2" ]] || return 0
    ssud fit "$1" "${@:4}" --model "$2" --credit "$3" -o "ssud_core/data/$1-$2.npz"
  }
  one tagger bert-base-uncased "$ewt" "$train"
  one tuned bert-base-uncased "the words of $ewt" "$train"
  one guided bert-base-uncased "the words of $ewt" "$parts/en_share.conllu"
  one ensembles bert-base-uncased "$ewt" "$train"
  one weighted bert-base-uncased "$ewt, $beyond" "$train" "${beyond_ewt[@]}"
  one tagger bert-base-multilingual-cased "$five" "${dev[@]}"
  one tuned bert-base-multilingual-cased "the words of $five" "${dev[@]}" --lang xx
  one guided bert-base-multilingual-cased "the words of $five" "${dev[@]}" --lang xx
  one weighted bert-base-multilingual-cased \
    "parts of UD treebanks in 14 languages" "$parts"/other/*.conllu "$parts/en_share.conllu" --lang xx
  one guided gpt2 "the words of a third of $ewt" "$parts/en_third.conllu"
  one weighted gpt2 "a third of $ewt, $beyond" "$parts/en_third.conllu" "${beyond_ewt[@]}"
done
python -m benchmarks.temperatures "$treebanks"
