"""One code for each language, however it was written: the two letters of ISO 639-1 where there are any.

spaCy has a part of this table, but importing it imports torch, which a cached result must not wait for.
"""

import re

from ssud_core.errors import SettingError, excerpt

_ISO_639_2 = """
aa:aar ab:abk ae:ave af:afr ak:aka am:amh an:arg ar:ara as:asm av:ava ay:aym az:aze ba:bak be:bel bg:bul bh:bih bi:bis
bm:bam bn:ben bo:bod:tib br:bre bs:bos ca:cat ce:che ch:cha co:cos cr:cre cs:ces:cze cu:chu cv:chv cy:cym:wel da:dan
de:deu:ger dv:div dz:dzo ee:ewe el:ell:gre en:eng eo:epo es:spa et:est eu:eus:baq fa:fas:per ff:ful fi:fin fj:fij
fo:fao fr:fra:fre fy:fry ga:gle gd:gla gl:glg gn:grn gu:guj gv:glv ha:hau he:heb hi:hin ho:hmo hr:hrv ht:hat hu:hun
hy:hye:arm hz:her ia:ina id:ind ie:ile ig:ibo ii:iii ik:ipk io:ido is:isl:ice it:ita iu:iku ja:jpn jv:jav ka:kat:geo
kg:kon ki:kik kj:kua kk:kaz kl:kal km:khm kn:kan ko:kor kr:kau ks:kas ku:kur kv:kom kw:cor ky:kir la:lat lb:ltz lg:lug
li:lim ln:lin lo:lao lt:lit lu:lub lv:lav mg:mlg mh:mah mi:mri:mao mk:mkd:mac ml:mal mn:mon mr:mar ms:msa:may mt:mlt
my:mya:bur na:nau nb:nob nd:nde ne:nep ng:ndo nl:nld:dut nn:nno no:nor nr:nbl nv:nav ny:nya oc:oci oj:oji om:orm
or:ori os:oss pa:pan pi:pli pl:pol ps:pus pt:por qu:que rm:roh rn:run ro:ron:rum ru:rus rw:kin sa:san sc:srd sd:snd
se:sme sg:sag si:sin sk:slk:slo sl:slv sm:smo sn:sna so:som sq:sqi:alb sr:srp ss:ssw st:sot su:sun sv:swe sw:swa
ta:tam te:tel tg:tgk th:tha ti:tir tk:tuk tl:tgl tn:tsn to:ton tr:tur ts:tso tt:tat tw:twi ty:tah ug:uig uk:ukr ur:urd
uz:uzb ve:ven vi:vie vo:vol wa:wln wo:wol xh:xho yi:yid yo:yor za:zha zh:zho:chi zu:zul
"""
_MAIN_VARIETIES = "ar:arb et:ekk fa:pes lv:lvs ms:zsm ne:npi sw:swh zh:cmn"
"""ISO 639-3 gives the standard variety of a macrolanguage a code of its own."""
_OTHERS = "he:iw id:in ro:mo:mol hr:scr sr:scc yi:ji xx:mul"
"""Withdrawn codes, and the one for several languages."""
_SHORT = {
    other: short
    for short, *others in (entry.split(":") for entry in f"{_ISO_639_2} {_MAIN_VARIETIES} {_OTHERS}".split())
    for other in others
}


def usual_code(code: str) -> str:
    return _SHORT.get(code, code)


def language_code(given: str) -> str:
    """In either case, and with any script or region, as in en-US, en_GB and zh-Hant-TW."""
    found = re.fullmatch("([A-Za-z]{2,3})([-_][A-Za-z0-9]{2,8})*", given)
    if not found:
        raise SettingError(f"A language is given by its ISO 639 code, such as de, and not as {excerpt(given)}.")
    return usual_code(found[1].lower())
