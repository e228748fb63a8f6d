//! `toolvet_registry`, and the ways to make one.

use std::ffi::c_char;
use std::sync::{Arc, OnceLock};

use toolvet::{Filter, Options, Reason, Refusal, Registry, Tool, escaped};

use crate::boundary::{attempt, free, misused};
use crate::error::toolvet_error;
use crate::status::toolvet_status;
use crate::text::toolvet_text;
use crate::tool::toolvet_tool;

/// An immutable set of tools.
pub struct toolvet_registry {
    pub(crate) inner: Registry,
    /// By rank. A view that keeps the names shares these. They are boxed so that a check, which gives
    /// only the address of one, need not wait for its memory.
    tools: Arc<[Option<Box<toolvet_tool>>]>,
    /// The ranks of the callable tools.
    pub(crate) callable: OnceLock<Vec<usize>>,
    pub(crate) profile: OnceLock<toolvet_text>,
    pub(crate) fingerprint: OnceLock<toolvet_text>,
    pub(crate) load_warning: OnceLock<Option<toolvet_text>>,
}

impl toolvet_registry {
    fn new(inner: Registry) -> Box<Self> {
        let mut tools: Vec<_> = (0..inner.ranks()).map(|_| None).collect();
        inner.tools().for_each(|tool| tools[tool.rank()] = Some(toolvet_tool::new(tool).into()));
        Self::with_tools(inner, tools.into())
    }

    /// A view or a copy of this registry. If it has the same tools, it shares their handles.
    pub(crate) fn derived(&self, inner: Registry) -> Box<Self> {
        match self.inner.shares_tools_with(&inner) {
            true => Self::with_tools(inner, self.tools.clone()),
            false => Self::new(inner),
        }
    }

    fn with_tools(inner: Registry, tools: Arc<[Option<Box<toolvet_tool>>]>) -> Box<Self> {
        Box::new(Self {
            inner,
            tools,
            callable: OnceLock::new(),
            profile: OnceLock::new(),
            fingerprint: OnceLock::new(),
            load_warning: OnceLock::new(),
        })
    }

    #[inline(always)]
    pub(crate) fn at(&self, rank: usize) -> &toolvet_tool {
        self.tools[rank].as_ref().expect("every callable tool has a handle")
    }

    #[inline(always)]
    pub(crate) fn handle_of(&self, tool: &Tool) -> &toolvet_tool {
        self.at(tool.rank())
    }
}

fn read_options(options: Option<&[u8]>) -> Result<Options, Refusal> {
    options.map_or(Ok(Options::default()), Options::from_json)
}

/// Loads a catalog: the JSON text of a list of definitions, of `{"tools": [...]}`, or of a whole
/// `tools/list` reply. `options` is a JSON object, as `{"undeclared": "allow"}`, or NULL.
///
/// A definition that cannot be used disables that tool alone: see `toolvet_registry_load_warning`.
#[must_use]
#[unsafe(no_mangle)]
pub unsafe extern "C" fn toolvet_registry_new(
    catalog: *const c_char,
    catalog_len: usize,
    options: *const c_char,
    options_len: usize,
    registry: Option<&mut *mut toolvet_registry>,
    error: Option<&mut *mut toolvet_error>,
) -> toolvet_status {
    attempt(registry, error, || {
        let options = read_options(optional!(options, options_len))?;
        Ok(toolvet_registry::new(options.load(bytes!(catalog, catalog_len))?))
    })
}

/// `toolvet_registry_new` for the catalog in a file. `path` is UTF-8.
#[must_use]
#[unsafe(no_mangle)]
pub unsafe extern "C" fn toolvet_registry_from_file(
    path: *const c_char,
    path_len: usize,
    options: *const c_char,
    options_len: usize,
    registry: Option<&mut *mut toolvet_registry>,
    error: Option<&mut *mut toolvet_error>,
) -> toolvet_status {
    attempt(registry, error, || {
        let options = read_options(optional!(options, options_len))?;
        let path = str::from_utf8(bytes!(path, path_len));
        let path = path.map_err(|_| misused("path", "is not UTF-8"))?;
        let catalog = std::fs::read(path).map_err(|cause| {
            let message = format!("Cannot read {}: {cause}.", escaped(path));
            Refusal::bad_catalog(Reason::NotCatalog, message)
        })?;
        Ok(toolvet_registry::new(options.load(&catalog)?))
    })
}

/// Joins the catalogs of several servers, naming each tool `<server><separator><tool>`. `servers`
/// is a JSON object with each catalog under its server.
#[must_use]
#[unsafe(no_mangle)]
pub unsafe extern "C" fn toolvet_registry_from_servers(
    servers: *const c_char,
    servers_len: usize,
    options: *const c_char,
    options_len: usize,
    registry: Option<&mut *mut toolvet_registry>,
    error: Option<&mut *mut toolvet_error>,
) -> toolvet_status {
    attempt(registry, error, || {
        let options = read_options(optional!(options, options_len))?;
        Ok(toolvet_registry::new(options.load_servers_json(bytes!(servers, servers_len))?))
    })
}

/// The registry as one caller sees it. `filter` is a JSON object with any of `allow`, `deny` and
/// `member_only` (lists of real names or globs), `names`, `provider` and `missing_ok`. The view
/// is a registry of its own, and may outlive this one.
#[must_use]
#[unsafe(no_mangle)]
pub unsafe extern "C" fn toolvet_registry_view(
    registry: Option<&toolvet_registry>,
    filter: *const c_char,
    filter_len: usize,
    view: Option<&mut *mut toolvet_registry>,
    error: Option<&mut *mut toolvet_error>,
) -> toolvet_status {
    attempt(view, error, || {
        let (registry, filter) =
            (handle!(registry), Filter::from_json(bytes!(filter, filter_len))?);
        Ok(registry.derived(registry.inner.view(filter)?))
    })
}

/// A new registry of a newer catalog, with this one's options and filters. What is unchanged is
/// not compiled again. If this one joined servers, `catalog` is an object of servers.
#[must_use]
#[unsafe(no_mangle)]
pub unsafe extern "C" fn toolvet_registry_updated(
    registry: Option<&toolvet_registry>,
    catalog: *const c_char,
    catalog_len: usize,
    updated: Option<&mut *mut toolvet_registry>,
    error: Option<&mut *mut toolvet_error>,
) -> toolvet_status {
    attempt(updated, error, || {
        Ok(toolvet_registry::new(handle!(registry).inner.updated(bytes!(catalog, catalog_len))?))
    })
}

/// As `toolvet_registry_updated`, for one of the servers that the registry joins, or a new one. The
/// other servers keep their tools.
#[must_use]
#[unsafe(no_mangle)]
pub unsafe extern "C" fn toolvet_registry_updated_server(
    registry: Option<&toolvet_registry>,
    server: *const c_char,
    server_len: usize,
    catalog: *const c_char,
    catalog_len: usize,
    updated: Option<&mut *mut toolvet_registry>,
    error: Option<&mut *mut toolvet_error>,
) -> toolvet_status {
    attempt(updated, error, || {
        let server = String::from_utf8_lossy(bytes!(server, server_len));
        let registry =
            handle!(registry).inner.updated_server(&server, bytes!(catalog, catalog_len))?;
        Ok(toolvet_registry::new(registry))
    })
}

/// Frees the registry, and ends the life of the tools that it gave out.
#[unsafe(no_mangle)]
pub extern "C" fn toolvet_registry_free(registry: Option<Box<toolvet_registry>>) {
    free(registry);
}
