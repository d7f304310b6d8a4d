//! The Model Context Protocol on standard input and output.

mod abridge;
mod catalogue;
mod command_line;
mod pages;
mod session;
mod tools;

pub use command_line::Transcript;

use crate::markdown::{shortened, without_controls};
use crate::prelude::*;
use command_line::RunCommand;
use rmcp::model::{
    CallToolRequestParams, CallToolResponse, CallToolResult, ContentBlock, Implementation, ListToolsResult,
    PaginatedRequestParams, ServerCapabilities, ServerConfig,
};
use rmcp::service::RequestContext;
use rmcp::{ErrorData, RoleServer, ServerHandler, ServiceExt};
use std::path::Path;
use tools::Tools;

const INSTRUCTIONS: &str = "Facts about this repository's Python and Rust code, derived from the source as it is now. Start with \
    `search` or `show`. `path` says how a run gets somewhere, `config` what a setting is and why, and `impact` what a change \
    can break and which tests to run. When asked to generate or update documentation, call `generate`, read the result with \
    `page`, and add words of your own only with `add_note`. Never edit a page outside a note.";

pub fn serve(root: &Path, uses_cache: bool, run_command: RunCommand) -> Result<()> {
    let tools = Tools { root: root.to_owned(), uses_cache, run_command, session: Default::default() };
    tokio::runtime::Builder::new_current_thread().enable_all().build()?.block_on(async {
        let service = tools.serve(rmcp::transport::stdio()).await;
        service.context("no client began a session; `libdoc mcp` is for an MCP client to start")?.waiting().await?;
        Ok(())
    })
}

impl ServerHandler for Tools {
    fn get_info(&self) -> ServerConfig {
        ServerConfig::new(ServerCapabilities::builder().enable_tools().build())
            .with_server_info(Implementation::new("libdoc", env!("CARGO_PKG_VERSION")))
            .with_instructions(INSTRUCTIONS)
    }

    async fn list_tools(
        &self,
        _: Option<PaginatedRequestParams>,
        _: RequestContext<RoleServer>,
    ) -> Result<ListToolsResult, ErrorData> {
        Ok(ListToolsResult::with_all_items(catalogue::tools()))
    }

    /// Runs on the thread that started the server, which has the large stack that analysis needs.
    async fn call_tool(
        &self,
        request: CallToolRequestParams,
        _: RequestContext<RoleServer>,
    ) -> Result<CallToolResponse, ErrorData> {
        if catalogue::tools().iter().all(|tool| tool.name != request.name) {
            return Err(ErrorData::invalid_params(format!("Unknown tool: {}", shortened(&request.name, 100)), None));
        }
        let content = |text: &str| vec![ContentBlock::text(without_controls(text))];
        Ok(match self.call(&request.name, request.arguments.unwrap_or_default()) {
            Ok(text) => CallToolResult::success(content(&text)),
            Err(error) => CallToolResult::error(content(&format!("{error:#}"))),
        }
        .into())
    }
}
