"""What searches and pagers are called. The patterns match words in lower case."""

import re


def pattern(source: str) -> re.Pattern[str]:
    return re.compile(" ".join(source.split()).replace("| ", "|"))


SEARCH = re.compile(
    r"search|filter|filtr|find|query|\bq\b|such|cherche|busca|pesquis|cerca|zoek|szukaj|\bs[öø]k|\bhled"
    r"|поиск|найти|пошук|搜索|查询|筛选|検索|검색",
    re.IGNORECASE,
)
MORE = pattern(
    r"""^(load|show|view|see) (\d+ )?(more|all|older)|^(\d+ )?more\b|mehr (laden|anzeigen)|
    (voir|charger) plus|(ver|cargar) más|加载更多|もっと見る"""
)
NEXT = pattern(
    r"""(go to )?(the )?next( page| \d+)?|older( posts| entries)?|weiter|nächste( seite)?|
    (page )?suivante?|(página )?siguiente|próxim[oa]|successiv[ao]|avanti|volgende|dalej|далее|
    下一页|次へ|다음"""
)
PREVIOUS = pattern(
    r"""(go to )?(the )?prev(ious)?( page| \d+)?|newer( posts| entries)?|vorherige( seite)?|
    (page )?précédente?|(página )?anterior|precedente|vorige|назад|上一页|前へ|이전"""
)


def turns_a_page(label: str) -> bool:
    words = " ".join(re.findall(r"[^\W_]+", label.casefold()))
    return bool(NEXT.fullmatch(words) or PREVIOUS.fullmatch(words) or MORE.search(words))
