//! The English by which Rails names tables, classes and associations.

const UNCOUNTABLE: [&str; 11] = [
    "equipment",
    "information",
    "rice",
    "money",
    "species",
    "series",
    "fish",
    "sheep",
    "jeans",
    "police",
    "news",
];

/// Endings, singular and plural. The first that fits is used; `^` is the start of a word.
#[rustfmt::skip]
const ENDINGS: [(&str, &str); 49] = [
    ("person", "people"), ("^human", "humans"), ("^specimen", "specimens"), ("man", "men"),
    ("child", "children"), ("move", "moves"), ("zombie", "zombies"), ("movie", "movies"),
    ("database", "databases"), ("quiz", "quizzes"), ("^ox", "oxen"), ("^mouse", "mice"),
    ("^louse", "lice"), ("matrix", "matrices"), ("vertex", "vertices"), ("index", "indices"),
    ("alias", "aliases"), ("status", "statuses"), ("^bus", "buses"), ("octopus", "octopi"),
    ("virus", "viri"), ("^axis", "axes"), ("crisis", "crises"), ("analysis", "analyses"),
    ("^basis", "bases"), ("diagnosis", "diagnoses"), ("thesis", "theses"),
    ("synopsis", "synopses"), ("buffalo", "buffaloes"), ("tomato", "tomatoes"),
    ("datum", "data"), ("medium", "media"), ("hive", "hives"), ("tive", "tives"),
    ("lf", "lves"), ("^wife", "wives"), ("^life", "lives"), ("knife", "knives"),
    ("cache", "caches"), ("x", "xes"), ("ch", "ches"), ("ss", "sses"), ("sh", "shes"),
    ("ay", "ays"), ("ey", "eys"), ("oy", "oys"), ("uy", "uys"), ("y", "ies"), ("", "s"),
];

/// What is left of `word` without `ending`, which must be a whole word if `pattern` says so.
fn stem<'a>(word: &'a str, ending: &str, pattern: &str) -> Option<&'a str> {
    let stem = word.strip_suffix(ending.trim_start_matches('^'))?;
    let starts_word = stem.is_empty() || stem.ends_with(['_', '/']);
    (starts_word || !pattern.starts_with('^')).then_some(stem)
}

fn is_uncountable(word: &str) -> bool {
    UNCOUNTABLE
        .iter()
        .any(|each| stem(word, each, "^").is_some())
}

pub fn pluralize(word: &str) -> String {
    let plural = ENDINGS
        .iter()
        .find_map(|&(one, many)| match stem(word, one, one) {
            _ if is_uncountable(word) => None,
            Some(stem) if !one.is_empty() || !word.ends_with('s') => Some(format!("{stem}{many}")),
            _ => stem(word, many, one).map(|_| word.to_owned()),
        });
    plural.unwrap_or_else(|| word.to_owned())
}

pub fn singularize(word: &str) -> String {
    let singular = ENDINGS
        .iter()
        .find_map(|&(one, many)| match stem(word, many, one) {
            _ if is_uncountable(word) => None,
            Some(stem) => Some(format!("{stem}{}", one.trim_start_matches('^'))),
            None => stem(word, one, one).map(|_| word.to_owned()),
        });
    singular.unwrap_or_else(|| word.to_owned())
}

/// With the application's own singulars, plurals and acronyms.
#[derive(Default)]
pub struct Inflections {
    irregular: Vec<[String; 2]>,
    acronyms: Vec<String>,
}

impl Inflections {
    pub fn add(&mut self, one: &str, many: &str) {
        self.irregular.push([one.to_owned(), many.to_owned()]);
    }

    pub fn add_acronym(&mut self, word: &str) {
        (self.acronyms).extend((!word.is_empty()).then(|| word.to_owned()));
    }

    /// An acronym is one word, wherever no small letter follows it.
    pub fn underscore(&self, name: &str) -> String {
        let (mut spelt, mut rest) = (String::new(), name);
        while let Some(letter) = rest.chars().next() {
            let is_here = |word: &&String| {
                (rest.strip_prefix(*word))
                    .is_some_and(|after| !after.starts_with(char::is_lowercase))
            };
            match self
                .acronyms
                .iter()
                .find(is_here)
                .filter(|_| !spelt.ends_with('_'))
            {
                Some(word) => {
                    spelt.extend(spelt.ends_with(char::is_alphanumeric).then_some('_'));
                    spelt += &word.to_lowercase();
                    rest = &rest[word.len()..];
                }
                None => {
                    spelt.push(letter);
                    rest = &rest[letter.len_utf8()..];
                }
            }
        }
        underscore(&spelt)
    }

    pub fn camelize(&self, word: &str) -> String {
        let spelt = word.split_inclusive(['_', '/']).map(|part| {
            let (own, end) = part.split_at(part.trim_end_matches(['_', '/']).len());
            let acronym = self.acronyms.iter().rfind(|it| it.to_lowercase() == own);
            format!("{}{end}", acronym.map_or(own, String::as_str))
        });
        camelize(&String::from_iter(spelt))
    }

    pub fn pluralize(&self, word: &str) -> String {
        self.irregular(word, 1)
            .unwrap_or_else(|| in_any_case(word, pluralize))
    }

    pub fn singularize(&self, word: &str) -> String {
        self.irregular(word, 0)
            .unwrap_or_else(|| in_any_case(word, singularize))
    }

    fn irregular(&self, word: &str, wanted: usize) -> Option<String> {
        self.irregular.iter().rev().find_map(|forms| {
            let stem = forms.iter().find_map(|form| word.strip_suffix(form))?;
            Some(format!("{stem}{}", forms[wanted]))
        })
    }
}

/// Inflects the last word of a name such as `SalesPerson`, too.
fn in_any_case(word: &str, inflect: fn(&str) -> String) -> String {
    match word.rfind(char::is_uppercase) {
        Some(at) if !word[at..].contains('_') => format!(
            "{}{}",
            &word[..at],
            camelize(&inflect(&word[at..].to_lowercase()))
        ),
        _ => inflect(word),
    }
}

/// `admin/blog_post` is `Admin::BlogPost`.
pub fn camelize(word: &str) -> String {
    let capitalize = |part: &str| {
        let mut letters = part.chars();
        let first = letters.next().into_iter().flat_map(char::to_uppercase);
        first.chain(letters).collect::<String>()
    };
    let names = word
        .split('/')
        .map(|name| name.split('_').map(capitalize).collect());
    names.collect::<Vec<String>>().join("::")
}

/// `Admin::APIKey` is `admin/api_key`.
pub fn underscore(name: &str) -> String {
    let letters: Vec<char> = name.replace("::", "/").chars().collect();
    let mut word = String::new();
    for (position, letter) in letters.iter().enumerate() {
        let before = position.checked_sub(1).map(|before| letters[before]);
        let ends_acronym = letters
            .get(position + 1)
            .is_some_and(|next| next.is_lowercase());
        let starts_word = before.is_some_and(|before| {
            before.is_lowercase() || before.is_numeric() || before.is_uppercase() && ends_acronym
        });
        if letter.is_uppercase() && starts_word {
            word.push('_');
        }
        word.extend(letter.to_lowercase());
    }
    word
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn plurals_go_both_ways() {
        let pairs = "post posts,category categories,day days,address addresses,person people,\
            order_status order_statuses,box boxes,branch branches,sheep sheep,shelf shelves,\
            archive archives,slice slices,woman women,medium media";
        for (one, many) in pairs.split(',').filter_map(|pair| pair.split_once(' ')) {
            assert_eq!([pluralize(one), pluralize(many)], [many, many]);
            assert_eq!([singularize(many), singularize(one)], [one, one]);
        }
    }

    #[test]
    fn an_acronym_is_one_word() {
        let mut own = Inflections::default();
        ["OAuth", "OAuthable", "GitHub", "API"]
            .into_iter()
            .for_each(|it| own.add_acronym(it));
        for (name, path) in [
            ("OIDC::GitHubAction", "oidc/github_action"),
            ("MyGitHubOAuthable", "my_github_oauthable"),
            ("API::OAuthTokens", "api/oauth_tokens"),
            ("GitHubber", "git_hubber"),
        ] {
            assert_eq!(own.underscore(name), path);
            assert_eq!(own.camelize(path), name.replace("OIDC", "Oidc"));
        }
    }

    #[test]
    fn names_go_both_ways() {
        assert_eq!(camelize("admin/blog_post"), "Admin::BlogPost");
        assert_eq!(underscore("Admin::APIKey2Use"), "admin/api_key2_use");
    }
}
